from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_rand_score

from softmeans import cluster_text, load, predict_text
from softmeans.extractors.words import are_telling, count_words
from softmeans.io import documents

# Two topics, then the words that both use.
LANGUAGES = {
    "english": ("rain cloud storm wind snow", "bank loan money price debt", "the of and"),
    "german": ("Regen Wolke Sturm Böen Schnee", "Bank Kredit Geld Preis Gebühr", "der und ist"),
    "russian": ("дождь облако буря ветер снег", "банк кредит деньги цена долг", "это как что"),
    "hindi": ("बारिश बादल तूफान हवा मौसम", "बैंक पैसा कीमत बाजार निवेश", "और में है"),
    "arabic": ("مطر سحاب عاصفة رياح ثلج", "بنك قرض نقود سعر سوق", "في من على"),
    "chinese": ("下雨 天气 台风 气温 暴雪", "银行 贷款 货币 价格 债务", "我们 这个 已经"),
}
TOPICS = np.arange(40) % 2


def write(language, rng):
    *topics, common = (words.split() for words in LANGUAGES[language])
    between = "" if language == "chinese" else " "
    return [between.join(rng.permutation([*rng.choice(topics[t], 9), *common * 4])) for t in TOPICS]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't re-use CO2, OK?", ["don", "t", "re", "use", "co2", "ok"]),
        ("Cafe\u0301 CAF\u00c9 \ufb01ne Sil\u00adbe", ["café", "café", "fine", "silbe"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
        ("GPU性能好。猫", ["gpu", "性能", "能好", "猫"]),
    ],
)
def test_words(text, words):
    found, counts = count_words(["", text])
    assert dict(zip(found, counts.toarray()[1], strict=True)) == Counter(words)
    assert counts.sum() == len(words)


def test_counts_agree_with_scikit_learn(rng):
    texts = [" ".join(f"w{n}" for n in rng.zipf(1.5, 4)) for _ in range(9000)]
    counter = CountVectorizer()
    expected = counter.fit_transform(texts)
    words, counts = count_words(texts)
    assert words == counter.get_feature_names_out().tolist()
    assert (counts != expected).nnz == 0


@pytest.mark.parametrize("language", LANGUAGES)
def test_topics_and_their_words(rng, language):
    result = cluster_text(write(language, rng), 2)
    assert adjusted_rand_score(TOPICS, result.labels) == 1
    for topic in (0, 1):
        words = result.words.query(f"cluster == {result.labels[topic]}")["word"]
        assert set(words[:5]) == set(LANGUAGES[language][topic].lower().split())
    for cluster, typical in result.typical.groupby("cluster"):
        largest = np.sort(result.memberships[:, cluster])[::-1][:5]
        np.testing.assert_array_equal(result.memberships[typical["document"], cluster], largest)


def test_stop_words_are_those_of_the_texts_language():
    def telling(text):
        words, counts = count_words([text])
        return set(np.array(words)[are_telling(words, counts.sum(axis=0))])

    german = (
        "Wir waren mit dem Hund im Wald, aber er ist nicht bei uns und sie hat auch keine Leine"
    )
    assert telling(german) == {"hund", "wald", "leine"}
    assert telling("The car of the war, a car to die for in 1914") == {"car", "war", "die"}


def test_empty_documents_are_kept_and_marked(rng):
    texts = write("english", rng)
    result = cluster_text([*texts, "", " \n", None, np.nan, "the 42 zebra"], 2)
    assert result.labels[40:].tolist() == [-1] * 5
    assert result.to_frame()["empty"].tolist() == [False] * 40 + [True] * 5
    np.testing.assert_allclose(result.memberships[40:], 0.5)
    assert adjusted_rand_score(TOPICS, result.labels[:40]) == 1
    assert result.pipeline.predict(["", "zebra"]).tolist() == [-1, -1]


def test_a_folder(rng, command):
    Path("notes/deeper").mkdir(parents=True)
    names = [f"{'deeper/' * (n > 29)}{n:02}{('.txt', '.MD', '')[n % 3]}" for n in range(40)]
    for n, (name, text) in enumerate(zip(names, write("german", rng), strict=True)):
        Path("notes", name).write_text(text, ("utf-8", "utf-16", "cp1252", "utf-8-sig")[n // 2 % 4])
    Path("notes/empty.txt").touch()
    Path("notes/scan.pdf").write_bytes(b"%PDF\0")
    Path("notes/.hidden").write_bytes(b"\0")
    summary = command("text notes -k 2 --out notes/results")
    assert "scan.pdf" in summary["notes"][0]
    assert {"böen", "gebühr"} < {word for words in summary["words"] for word in words}
    rows = pd.read_csv("notes/results/memberships.csv", dtype={"document": str})
    assert rows["document"].tolist() == [*names, "empty.txt"]
    assert adjusted_rand_score([*TOPICS, -1], rows["cluster"]) == 1
    assert set(pd.read_csv("notes/results/typical.csv", dtype=str)["document"]) < set(names)
    assert command("predict notes/results notes --out again")["notes"] == summary["notes"]
    pd.testing.assert_frame_equal(
        pd.read_csv("again/memberships.csv", dtype={"document": str}), rows
    )

    Path("new.txt").write_text("Regen und Sturm.\n\nDann Schnee.\n")
    assert predict_text(load("again/model.npz"), "new.txt").labels.tolist() == [rows["cluster"][0]]


def test_a_column_of_a_table(rng, command, refusal):
    texts = [f"=<script>{text}" for text in write("english", rng)]
    table = pd.DataFrame({"id": "007", "title": texts, "body": write("russian", rng)[::-1]})
    table.to_csv("posts.csv", index=False)
    assert "--column" in refusal("text posts.csv")
    assert "no column 'text'" in refusal("text posts.csv --column text")
    command("text posts.csv -k 2 --column title --out out")
    rows = pd.read_csv("out/memberships.csv", dtype=str)
    assert set(rows["id"]) == {"007"}
    assert rows["title"].tolist() == [f"'{text}" for text in texts]
    assert pd.read_csv("out/typical.csv")["excerpt"].str.startswith("'=").all()
    assert "<script>" not in Path("out/report.html").read_text(encoding="utf-8")
    command("predict out posts.csv --out again")
    assert Path("again/memberships.csv").read_bytes() == Path("out/memberships.csv").read_bytes()


def test_the_only_long_column_or_the_lines_of_a_file(rng):
    texts = write("english", rng)
    expected = cluster_text(texts, 2).memberships
    Path("lines.txt").write_bytes("\r\n".join([*texts, ""]).encode())
    pd.DataFrame({"text": texts}).to_csv("alone.csv", index=False)
    for source in ("lines.txt", "alone.csv", pd.DataFrame({"topic": TOPICS, "text": texts})):
        np.testing.assert_array_equal(cluster_text(source, 2).memberships, expected)


@pytest.mark.parametrize("name", ["posts.csv", "posts.xlsx"])
@pytest.mark.parametrize(
    "columns",
    [
        {"text": ["", "rain at noon", "", "snow, then sun", "Average"]},
        {"tag": ["a", "b", "c", "d", ""], "text": ["rain", "snow", "", "sun", "hail at noon"]},
        {"tag": ["a", "b", "c", "d", "my last post"], "text": ["rain", "NA", "fog", "sun", ""]},
    ],
)
def test_no_row_of_texts_is_taken_for_spacing_or_a_footnote(name, columns):
    table = pd.DataFrame(columns)
    (table.to_csv if name.endswith("csv") else table.to_excel)(name, index=False)
    assert documents.read_documents(name, "text").texts == columns["text"]


def test_a_document_in_place_of_the_header_is_pointed_out(rng):
    texts = write("english", rng)
    Path("bare.csv").write_text("\n".join(texts))
    assert "--no-header" in documents.read_documents("bare.csv").notes[0]
    assert documents.read_documents("bare.csv", header=False).texts == texts


def test_embeddings(rng, command, refusal):
    embeddings = rng.normal(size=(2, 64))[TOPICS] + rng.normal(size=(40, 64))
    texts = write("english", rng)
    embeddings[3], texts[4] = 0, ""
    result = cluster_text(texts, 2, embeddings=embeddings)
    assert adjusted_rand_score(np.where(np.isin(range(40), [3, 4]), -1, TOPICS), result.labels) == 1
    assert "rain" in result.summary()["words"][result.labels[0]]
    assert adjusted_rand_score(TOPICS[5:], cluster_text(embeddings[5:], 2).labels) == 1

    result.write("out")
    np.testing.assert_array_equal(load("out/model.npz").predict(embeddings[5:]), result.labels[5:])
    np.save("new.npy", embeddings[5:])
    command("predict out new.npy --out again")
    np.testing.assert_array_equal(
        pd.read_csv("again/memberships.csv")["cluster"], result.labels[5:]
    )
    Path("lines.txt").write_text("rain\n")
    assert "predicts from embeddings" in refusal("predict out lines.txt")
    with pytest.raises(ValueError, match="embeddings of 64 numbers"):
        predict_text(result.pipeline, embeddings=embeddings[:, :9])


def test_unreadable_folders(refusal, monkeypatch):
    Path("notes").mkdir()
    assert "no text files" in refusal("text notes")
    Path("notes/picture.txt").write_bytes(b"\x89PNG\0\0\0\x81\x8d")
    assert "picture.txt" in refusal("text notes")
    monkeypatch.setattr(documents, "MAX_BYTES", 4)
    assert "the most that is read" in refusal("text notes")


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        (None, {}, "Give documents"),
        ([], {}, "no documents"),
        (["", ""], {}, "word in common"),
        (["red apple", "blue sky"], {}, "word in common"),
        (["red apple"] * 5, {}, "all alike"),
        (["red apple", 7], {}, "Document 1"),
        (["red", "red sky"], {"column": "text"}, "for tables"),
        (["red", "blue"], {"embeddings": np.eye(3)}, "2 documents, but 3 embeddings"),
    ],
)
def test_bad_input(texts, settings, message):
    with pytest.raises(ValueError, match=message):
        cluster_text(texts, 2, **settings)
