"""Cluster wines by their chemistry, and list those that lie between two clusters."""

from sklearn.datasets import load_wine

import softmeans

wines = load_wine(as_frame=True).data
result = softmeans.cluster_table(wines, n_clusters=3)

print(result)
print(result.pipeline.apply(wines).query("ambiguous").round(2))
print("Report:", result.write() / "report.html")
