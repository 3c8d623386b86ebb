// The figures of an evaluation.

function evaluationView() {
  const result = report.evaluation;
  const share = (name, to, tone) => ({ name, to, text: percent(to), tone });
  const headline = (figure, meaning) =>
    html("div", {}, html("dt", {}, meaning), html("dd", {}, percent(figure)));
  const hits = Object.entries(result.hit_at).map(([k, hit]) => share(`Hit@${k}`, hit, "total"));
  const classes = result.per_class
    .toSorted((a, b) => b.accuracy - a.accuracy)
    .map((each) => {
      const name = [classLink(each.class), " ", html("small", {}, counted(each.photos, "photo"))];
      return share(name, each.accuracy, toneOf(each.class));
    });
  const balanced = result.harmonic != null;
  const rivals = "unseen" in result ? "Every seen class competed." : "Only these classes competed.";
  return [
    html("h1", {}, "Evaluation"),
    html(
      "p",
      { class: "gloss" },
      `${counted(result.photos, "photo")} of ${counted(classes.length, "class", "es")}. ${rivals}`,
    ),
    html(
      "dl",
      { class: "headlines" },
      headline(result.accuracy, "accuracy, as the mean over classes"),
      headline(result.hierarchical, "if an ancestor counts as right"),
      balanced && headline(result.harmonic, "harmonic mean of seen and unseen"),
    ),
    html(
      "div",
      { class: "columns" },
      section("Right within the top k", bars(hits, 1)),
      balanced &&
        section(
          "Seen and unseen",
          bars([share("seen", result.seen, "seen"), share("unseen", result.unseen, "unseen")], 1),
        ),
    ),
    section(
      "Accuracy on each class's photos",
      balanced && note(key("unseen", "unseen"), key("seen", "seen")),
      bars(classes, 1),
    ),
  ];
}
