{# The components that the served page shares. As one script they need no imports, which must each be one line. #}
{% set components %}
{% for name in [
  "dom", "figures", "unpack", "router", "names", "charts", "citations", "trees", "heat",
  "search", "list", "browser", "class-view", "photo-view",
] %}
{% include "components/" ~ name ~ ".js" %}

{% endfor %}
{% endset %}
{% for line in components.splitlines() if not line.startswith("import ") %}
{{ line.removeprefix("export ") }}
{% endfor %}

const data = JSON.parse(document.getElementById("data").textContent);
const report = unpack(data);
