"""Sort SciPy's functions by what their manual pages say, and file a question among them."""

import softmeans
from softmeans.models.samples import manual_pages

result = softmeans.cluster_text(manual_pages(), n_clusters=4)
print(result)

question = "How do I factor a symmetric matrix to solve a linear system?"
print(question, result.pipeline.predict_proba([question]).round(2))
print("Report:", result.write() / "report.html")
