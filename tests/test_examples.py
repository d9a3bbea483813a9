"""The manual's commands and programs run as they stand, on small files with the names they use.

Only training is changed: it is made tiny, and given an encoder that needs no download. A tiny
language model stands in for GPT-2, and a tiny RNNG on it for english-gpt2.
"""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from models.test_importing import write_checkpoint
from tiny_backbone import GPT2, on_backbone
from tiny_encoder import save_encoder
from toy import TREE, toy_text, toy_trees

import rnng
from rnng.storage import folder

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
TEXT = "The dog sees a cat.\nA horse sleeps.\n"
TABLE = "word,zone,item\nThe,1,1\ndog,2,1\nsleeps.,3,1\nIt,1,2\nworks.,2,2\n"
RESULTS = (ROOT / "docs" / "examples" / "results.csv").read_text("utf-8")
CONDITIONS = [
    {"condition_name": verb, "regions": [{"region_number": 1, "content": f"It {verb}"}]}
    for verb in ("is", "are")
]
SUITE = {
    "meta": {"name": "number", "metric": "sum"},
    "predictions": [{"type": "formula", "formula": "(1;%is%) < (1;%are%)"}],
    "items": [{"item_number": 1, "conditions": CONDITIONS}],
}
FILES = {
    **dict.fromkeys(["train.mrg", "repaired/train.mrg"], toy_trees(30, seed=0)),
    **dict.fromkeys(
        ["dev.mrg", "repaired/dev.mrg", "test.mrg", "corpus/a.mrg"], toy_trees(3, seed=1)
    ),
    **dict.fromkeys(["gold.mrg", "parsed.mrg"], TREE),
    **dict.fromkeys([f"{n}.txt" for n in ("sentences", "story", "items", "text")], TEXT),
    "raw.txt": toy_text(30, seed=2),
    **dict.fromkeys(["train.txt", "dev.txt"], TEXT * 4),
    "words.csv": TABLE,
    "all_stories.tok": TABLE.replace(",", "\t"),
    "items.csv": "R1,R2,R3\nThe dog,sleeps,here.\n",
    "cloze.csv": "context,response\nThe dog,sleeps\n",
    "results_prod.csv": "".join(RESULTS.splitlines(keepends=True)[:34]),  # one trial
    "zorro/a.txt": "it are .\nit is .\n",
    "pairs.csv": "good,bad\nIt is.,It are.\n",
    "syntaxgym/number.json": json.dumps(SUITE),
    "blimp/a.jsonl": json.dumps({"sentence_good": "It is.", "sentence_bad": "It are."}),
}
PICTURES = shutil.ignore_patterns("*.png")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    found = (re.match(r"(?:torchrun .* -m )?rnng (.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


@pytest.fixture
def workplace(trained, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    shutil.copytree(ROOT / "docs" / "examples", ".", dirs_exist_ok=True, ignore=PICTURES)
    pytest.importorskip("pandas").read_csv("words.csv").to_excel("words.xlsx", index=False)
    run("trees", "gold.mrg", "--format", "conllu", "--output", "gold.conllu")
    write_checkpoint("rnng.pt")
    models = {"generator": trained(), "my-model": trained(), "parser": trained("discriminative")}
    for name, model in models.items():
        shutil.copytree(model, name)


@pytest.mark.parametrize("page", sorted(p for p in PAGES if commands(p) or blocks(p, "python")))
def test_the_examples_run(page, workplace, run, trained, saved_backbone):
    if GPT2 in PAGES[page]:  # a folder of that name comes before the Hub
        shutil.copytree(saved_backbone(), GPT2)
    if "english-gpt2" in "".join(blocks(page, "sh") + blocks(page, "python")):
        folder.save(
            on_backbone(folder.load(Path("generator")), saved_backbone()), Path("english-gpt2")
        )
    if "--init english " in "".join(blocks(page, "sh")):  # likewise, before a name
        shutil.copytree("generator", "english")
    for command in commands(page):
        if command[0] in ("train", "import"):
            shutil.rmtree(command[command.index("--out") + 1], ignore_errors=True)
        if "--encoder" in command:
            command += ["--encoder", save_encoder("bert", Path("encoder"))]
        if command[0] == "forecast":
            shutil.copytree(trained(softmax="classes"), command[1], dirs_exist_ok=True)
            command += ["--states", 100]
        if command[0] == "sample" and "--output" in command:
            command += ["--count", 20, "--max-length", 15]
        brief = ["--epochs", 1] if "--init" in command else ["--size", "tiny", "--epochs", 2]
        result = run(*command, *brief * (command[0] == "train"))
        written = [
            command[n + 1]
            for n, word in enumerate(command)
            if word in ("--out", "--output", "--plot")
        ]
        assert all(Path(name).exists() for name in written) and (written or result.stdout)
    for program in blocks(page, "python"):
        pytest.importorskip(re.match(r"import (\w+)", program)[1])
        exec(program, {})


@pytest.mark.parametrize("number", [0, 1])
def test_the_readme_shows_what_its_first_commands_print(run, number):
    command = commands("README.md")[number]
    shown = re.findall(r"```\n\n```\n(.*?)```", PAGES["README.md"], re.DOTALL)[number].split()
    printed = run(*command).stdout.split()

    def read(words):
        return [float(word) if re.fullmatch(r"\d+\.\d+", word) else word for word in words]

    assert read(printed) == pytest.approx(read(shown), abs=0.02)


def test_the_readme_shows_the_trees_of_its_chinese_and_japanese(run):
    for library in "rjieba", "opencc", "janome":
        pytest.importorskip(library)
    for command in commands("README.md")[2:4]:
        assert f"\n{run(*command).stdout}" in PAGES["README.md"]


def test_tgrep_counts_each_construction(tmp_path, monkeypatch, capsys):
    pytest.importorskip("nltk")
    monkeypatch.chdir(tmp_path)
    relative = "(NP (NP (NNS cats)) (SBAR (WDT that) (S (VP (VBP see) {}))))"
    complement = "(S (NP (PRP I)) (VP (VBP know) (SBAR (S (NP (PRP it)) (VP (VBZ is))))))"
    twice = relative.format(relative.format("(-LRB- -LRB-)"))
    Path("story.mrg").write_text(f"{twice}\n\n{complement}\n{relative.format('')}\n")
    (program,) = blocks("treebanks.md", "python")
    exec(program, {})
    assert capsys.readouterr().out == "3\n"


def test_the_citation_names_this_version():
    assert f"\nversion: {rnng.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
