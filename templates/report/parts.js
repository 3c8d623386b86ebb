{# The components that the served page shares. As one script, they need no imports. #}
{% set components %}
{% for name in ["dom", "figures", "unpack", "router", "names", "charts", "citations", "trees", "heat", "search", "list", "browser", "class-view", "photo-view"] %}
{% include "components/" ~ name ~ ".js" %}

{% endfor %}
{% endset %}
{% for line in components.splitlines() if not line.startswith("import ") %}
{{ line.removeprefix("export ") }}
{% endfor %}

const data = JSON.parse(document.getElementById("data").textContent);
const report = unpack(data);

// A list's way to search items that are all at hand.
const among = (items) => (query, count) => {
  const found = search(items, query);
  const summary = `${found.length.toLocaleString("en")} of ${items.length.toLocaleString("en")}`;
  return { items: found.slice(0, count), total: found.length, summary };
};
