"""Find the main colors of a photograph, and look for them in another one."""

import numpy as np
from sklearn.datasets import load_sample_image

import softmeans

result = softmeans.cluster_image(load_sample_image("china.jpg"), n_clusters=5)
print(result)

labels = result.pipeline.predict(load_sample_image("flower.jpg"))
print("Pixels of the flower in each cluster:", np.bincount(labels.ravel()))
print("Report:", result.write() / "report.html")
