// The sections that the report has data for.

startRouter({
  ...(report.photos.length > 0 && { photos: photosSection() }),
  ...(report.classes.length > 0 && { classes: classesSection() }),
  ...(report.evaluation && { evaluation: { element: article(evaluationView()), show: () => "Evaluation" } }),
});
