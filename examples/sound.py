"""Cut a sound into its hums, whistles and hisses."""

import numpy as np

import softmeans

RATE = 16_000
seconds = np.arange(2 * RATE) / RATE
hum = 0.5 * np.sin(2 * np.pi * 110 * seconds)
whistle = 0.3 * np.sin(2 * np.pi * 2000 * seconds)
hiss = np.random.default_rng(0).normal(0, 0.2, len(seconds))
sound = np.concatenate([hum, hiss, whistle, hum, whistle, hiss])

result = softmeans.cluster_signal(sound, n_clusters=3, audio_rate=RATE)

print(result)
print(result.segments.round(2))
print("Report:", result.write() / "report.html")
