import io
import json
import os
import subprocess
import sys
import types
from fractions import Fraction
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import sentencepiece
import torch
from click.testing import CliRunner
from torch import nn

import rnng
from rnng.cli import main
from rnng.storage import folder
from rnng.storage.importing import import_checkpoint
from rnng.text.imported_pieces import guess_tokeniser
from rnng.transitions.system import Kind
from rnng.trees.tree import Leaf, Tree

LABELS = ["NP", "S"]
COUNTS = {"the": 9, "cat": 4, "-LRB-": 2, "-LSB-": 2, "``": 2, "''": 2, "n't": 2}
PHRASE = Tree("NP", [Leaf("XX", "the"), Tree("NP", [Leaf("XX", "cat")]), Leaf("XX", "dog")])
TREE = Tree("S", [PHRASE, Leaf("XX", "cat")])
IN_ORDER, SUBWORDS = {"strategy": "in_order"}, {"scheme": "subword"}


@cache
def piece_model(**options):
    """With the settings of rnng-pytorch's preprocess.py."""
    lines = ["the cat and the hat that -LRB- sat -RRB-", "`` The dog 's n't a dot"] * 5
    settings = {"treat_whitespace_as_suffix": True, "vocab_size": 42, "model_type": "bpe"}
    proto = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=proto,
        pad_id=0,
        unk_id=1,
        bos_id=2,
        eos_id=3,
        user_defined_symbols=["-LRB-", "-RRB-"],
        minloglevel=2,
        num_threads=1,
        **settings | options,
    )
    return proto.getvalue()


class Network(nn.Module):
    """A stack-only RNNG of PyTorch's own layers, with 0 as the padding of words and actions."""

    def __init__(self, symbols, word_width, state_width, in_order):
        super().__init__()
        self.in_order = in_order
        self.words = nn.Linear(word_width, symbols)
        self.markers = nn.Parameter(torch.randn(len(LABELS) + 1, word_width))
        self.stack = nn.LSTM(word_width, state_width, num_layers=2)
        self.reader = nn.LSTM(word_width, word_width, bidirectional=True)
        self.composer = nn.Linear(2 * word_width, word_width)
        self.summary = nn.Linear(state_width, word_width)
        self.actions = nn.Linear(word_width, 3 + in_order + len(LABELS))
        for parameter in self.parameters():
            nn.init.normal_(parameter, 0, 0.6)

    def logits(self, tree, spell):
        """Of the actions at every step, and of the words at every SHIFT."""
        states, shifts = [], []

        def look(stack):
            states.append(self.summary(self.stack(torch.stack(stack))[0][-1]).relu())

        def build(node, stack):
            """The vectors that this node leaves on top of `stack`."""
            if isinstance(node, Leaf):
                pieces = list(self.words.weight[spell(node.word)])
                for count in range(len(pieces)):
                    look(stack + pieces[:count])
                    shifts.append(states[-1])
                return pieces
            label = self.markers[LABELS.index(node.label)]
            before = build(node.children[0], stack) if self.in_order else []
            look(stack + before)
            after = []
            for child in node.children[self.in_order :]:
                after += build(child, [*stack, *before, label, *after])
            look([*stack, *before, label, *after])
            read = self.reader(torch.stack([label, *before, *after, label]))[0]
            rightward, leftward = read.chunk(2, dim=1)
            return [self.composer(torch.cat([rightward[-2], leftward[1]])).relu()]

        root = build(tree, [self.markers[-1]])
        if self.in_order:
            look([self.markers[-1], *root])
        return self.actions(torch.stack(states)), self.words(torch.stack(shifts))

    def saved(self, fixed_stack):
        cell = "rnng." if fixed_stack else ""
        modules = {
            "vocab_mlp.": self.words,
            "action_mlp.": self.actions,
            f"{cell}composition.rnn.": self.reader,
            f"{cell}composition.output.1.": self.composer,
            "rnng.output.1." if fixed_stack else "stack_to_hidden.1.": self.summary,
        }
        spare = torch.ones_like(self.markers[: self.in_order])  # a row that is never read
        weights = {
            "emb.0.weight": self.words.weight,
            f"{cell}nt_emb.0.weight": torch.cat([self.markers[:-1], spare]),
            f"{cell}initial_emb.0.weight": self.markers[-1:],
        }
        for prefix, module in modules.items():
            weights |= module.state_dict(prefix=prefix)
        for number, layer in enumerate(self.stack.all_weights):
            if fixed_stack:
                names = "weight_ih", "weight_hh", "bias_ih", "bias_hh"
                for name, tensor in zip(names, layer, strict=True):
                    weights[f"rnng.stack_rnn.lstm.{number}.{name}"] = tensor
            else:
                joined = {"weight": torch.cat(layer[:2], dim=1), "bias": layer[2] + layer[3]}
                for name, tensor in joined.items():
                    gates = tensor.unflatten(0, (4, -1))[[0, 1, 3, 2]]
                    weights[f"stack_rnn.linears.{number}.{name}"] = gates.flatten(0, 1)
        return {name: tensor.detach() for name, tensor in weights.items()}


def write_checkpoint(
    path, scheme="unk", classes=("<unk>",), counts=COUNTS, preparation=None, extra=None, **arguments
):
    """Pickle objects whose classes can no longer be imported when the file is read."""
    defaults = {"strategy": "top_down", "composition": "lstm", "fixed_stack": True}
    arguments = defaults | {"w_dim": 6, "h_dim": 6, "num_layers": 2, "dropout": 0.3} | arguments
    modules = {}

    def instance(module, name, state):
        kind = type(name, (), {"__module__": module, "__getstate__": lambda _: state})
        setattr(modules.setdefault(module, types.ModuleType(module)), name, kind)
        return kind()

    symbols = ["<pad>", *classes, *counts]
    if scheme == "subword":
        symbols = sentencepiece.SentencePieceProcessor(model_proto=piece_model())
        proto = arguments.pop("proto", piece_model())
        pieces = instance("sentencepiece", "SentencePieceProcessor", proto)
        state = {"unkmethod": scheme, "sp": pieces}
        vocabulary = instance("data", "SentencePieceVocabulary", state)
    else:
        numbers = {symbol: number for number, symbol in enumerate(symbols)}
        state = {"unkmethod": scheme, "specials": list(classes), "w2i": numbers, "w2c": counts}
        vocabulary = instance("data", "Vocabulary", state)
    system = "TopDown" if arguments["strategy"] == "top_down" else "InOrder"
    torch.manual_seed(0)
    network = Network(len(symbols), arguments["w_dim"], arguments["h_dim"], system == "InOrder")
    checkpoint = {
        "args": arguments,
        "model_state_dict": network.saved(arguments["fixed_stack"]),
        "vocab": vocabulary,
        "prepro_args": preparation or {},
        "action_dict": instance("action_dict", f"{system}ActionDict", {"nonterminals": LABELS}),
        "epoch": 4,
    }
    with mock.patch.dict(sys.modules, modules):
        torch.save(checkpoint | (extra or {}), path)
    return network


@torch.no_grad()
def logits(generator, tree):
    """As `Network.logits`, from an imported model."""
    states, (tokens,) = generator.start([tree.words()])
    actions = np.array(generator.space.derive(tree))
    times = np.ones_like(actions)
    times[actions == Kind.SHIFT] = np.diff(generator.vocabulary.word_ends(tokens), prepend=-1)
    actions = torch.tensor(actions.repeat(times))
    shifts = actions == Kind.SHIFT
    words = torch.zeros_like(actions).masked_scatter(shifts, torch.tensor(tokens))
    summaries = [states.get("summary")]
    for action, word in zip(actions[:-1, None].numpy(), words[:-1, None].numpy(), strict=True):
        states = generator.advance(states, action, word)
        summaries.append(states.get("summary"))
    table = torch.cat(summaries)
    softmax = generator.word_head
    return generator.action_head(table), table[shifts] @ softmax.vectors.T + softmax.bias


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rnng.pt"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "model"


@pytest.mark.parametrize("strategy", ["top_down", "in_order"])
@pytest.mark.parametrize("fixed_stack", [True, False])
@pytest.mark.parametrize(("w_dim", "h_dim"), [(6, 6), (4, 7), (7, 4)])
def test_logits_are_kept_less_the_padding(path, strategy, fixed_stack, w_dim, h_dim):
    stack = {"fixed_stack": fixed_stack, "not_swap_in_order_stack": not fixed_stack}
    network = write_checkpoint(path, strategy=strategy, w_dim=w_dim, h_dim=h_dim, **stack)
    imported = import_checkpoint(path, "model").network
    expected = network.logits(TREE, {"the": [2], "cat": [3], "dog": [1]}.get)
    for ours, theirs in zip(logits(imported, TREE), expected, strict=True):
        torch.testing.assert_close(ours, theirs[:, 1:], atol=1e-5, rtol=0)


@pytest.mark.parametrize("strategy", ["top_down", "in_order"])
def test_logits_of_pieces_are_kept_less_the_control_symbols(path, strategy):
    network = write_checkpoint(path, strategy=strategy, **SUBWORDS)
    model = sentencepiece.SentencePieceProcessor(model_proto=piece_model())
    tree = Tree("S", [Leaf("XX", "dogs"), Tree("NP", [Leaf("XX", "Tots")]), TREE])
    assert len(model.encode("dogs")) > 1
    actions, words = network.logits(tree, model.encode)
    expected = actions[:, 1:], words[:, [1, *range(4, len(model))]]
    imported = import_checkpoint(path, "model").network
    torch.testing.assert_close(logits(imported, tree), expected, atol=1e-5, rtol=0)


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    place = tmp_path_factory.mktemp("pieces")
    write_checkpoint(place / "rnng.pt", preparation={"lowercase": True}, **SUBWORDS)
    assert run("import", place / "rnng.pt", "--out", place / "model").exit_code == 0
    return folder.load(place / "model").vocabulary


@pytest.mark.parametrize(
    ("word", "read_back", "unknown"),
    [
        ("The", "The", False),
        ("cats", "cats", False),
        ("(", "(", False),
        ("-RRB-", ")", False),
        ("n’t", "n't", False),
        ("“", "``", False),
        ("\uff43at", "cat", False),
        ("▁", "▁", False),
        ("猫", "\ufffd", True),
        ("c猫猫t", "c\ufffdt", True),
        ("[", "\ufffd", True),
        ("the cat", "thecat", True),
        ("the▁cat", "thecat", True),
        ("cat˜s", "cat\ufffds", True),
        ("\u200b", "\ufffd", True),
        ("\x01", "\ufffd", True),
        ("\ufffd", "\ufffd", True),
    ],
)
def test_any_word_is_one_word_in_pieces(pieces, word, read_back, unknown):
    words = ["the", word, "dog"]
    numbers = pieces.encode(words)
    assert pieces.decode(numbers) == ["the", read_back, "dog"]
    assert pieces.unknown(words) == [False, unknown, False]
    assert numbers == pieces.encode(words[:2]) + pieces.encode(words[2:])


def test_brackets_stay_whole_and_quotes_pair_up(pieces):
    assert [pieces.symbols[n] for n in pieces.encode(["("])] == ["-LRB-", "▁"]
    assert pieces.decode(pieces.encode(['"', "cat", '"'])) == ["``", "cat", "''"]
    assert pieces.encode([]) == pieces.decode([]) == []


@pytest.mark.parametrize(
    ("symbols", "expected"),
    [
        ("the▁ and▁ that▁ ing", "english-whole-hyphens"),
        ("der▁ und▁ and▁", "punctuation"),
        ("の▁ 猫 the▁", "japanese"),
    ],
)
def test_the_tokeniser_is_guessed_from_pieces(symbols, expected):
    assert guess_tokeniser(symbols.split()) == expected


def test_a_closing_quote_is_fed_in_its_own_pieces(path, out):
    write_checkpoint(path, **SUBWORDS)
    assert run("import", path, "--out", out).exit_code == 0
    model, words = rnng.load(out), ['"', "cat", '"']
    encode = model._model.bundle.vocabulary.encode
    assert len(encode(words)) - len(encode(words[:2])) != len(encode(words[2:]))
    expected = model.surprisal([words], beam=20)[-1]["surprisal"]
    assert model.start(words, beam=20).surprisal == pytest.approx(expected, abs=1e-3)


def test_a_sentencepiece_model_is_read_from_among_its_settings(path, pieces):
    write_checkpoint(path, proto={"_return_type": int, "model_proto": piece_model()}, **SUBWORDS)
    assert import_checkpoint(path, "model").vocabulary.symbols == pieces.symbols


def test_the_tokeniser_can_be_named(path, out):
    write_checkpoint(path, **SUBWORDS)
    run("import", path, "--out", out, "--tokeniser", "spaces")
    assert folder.load_config(out).settings.tokeniser == "spaces"


def test_a_folder_with_no_field_for_imported_pieces_opens(path, out):
    write_checkpoint(path)
    run("import", path, "--out", out)
    content = json.loads((out / folder.LEXICON).read_bytes())
    del content["imported_subword_model"]
    (out / folder.LEXICON).write_text(json.dumps(content))
    assert folder.load(out).vocabulary.encode(["the"]) == [1]


SHORT = "<cunking> <unkn> <unkER> <ununk> <unkal> <unk-> <unk.> <unk>"


@pytest.mark.parametrize(
    ("settings", "text", "expected"),
    [
        ({}, "the The ( -LRB- [ n’t", "the <unk> -LRB- -LRB- -LSB- n't"),
        ({}, '" cat " “ ” ``', "`` cat '' `` '' ``"),
        ({"counts": {"“": 2, '"': 2, "[": 2, "-LSB-": 2}}, "“ ” [ -LSB-", '“ " [ -LSB-'),
        (
            {"scheme": "berkeleyrule", "classes": SHORT.split()},
            "Going 1,5 over unreal real x-ray i.e. red Slowly",
            f"{SHORT} <unk>",
        ),
        (
            {"scheme": "berkeleyrule2", "classes": ["UNK-INITC", "UNK-LC-ing", "UNK"]},
            "Cat going 1987",
            "UNK-INITC UNK-LC-ing UNK",
        ),
        (
            {
                "preparation": {"lowercase": True, "replace_num": True},
                "counts": {"the": 2, "N": 2, "Ns": 2, "-lrb-": 2},
            },
            "THE 1,000.5 1980s (",
            "the N Ns -lrb-",
        ),
    ],
)
def test_words_are_looked_up_as_in_training(path, out, settings, text, expected):
    write_checkpoint(path, **settings)
    assert run("import", path, "--out", out).exit_code == 0
    vocabulary = folder.load(out).network.vocabulary
    symbols = [vocabulary.symbols[number] for number in vocabulary.encode(text.split())]
    assert symbols == expected.split()
    assert vocabulary.unknown(text.split()) == ["unk" in symbol.lower() for symbol in symbols]


def test_a_symbol_listed_twice_keeps_the_row_that_was_trained(path):
    network = write_checkpoint(path, counts={"the": 2, "<unk>": 2})
    imported = import_checkpoint(path, "model").network
    assert imported.vocabulary.symbols == ["<unk>", "the"]
    assert torch.equal(imported.word_head.vectors, network.words.weight[[3, 2]])


@pytest.mark.parametrize("settings", [{}, IN_ORDER, SUBWORDS, IN_ORDER | SUBWORDS])
def test_the_commands_take_an_imported_model(path, out, tmp_path, settings):
    write_checkpoint(path, **settings)
    (gold := tmp_path / "gold.mrg").write_text(str(TREE))
    run("import", path, "--out", out)
    options = "--model", out, "--beam", 10
    assert "(XX dog)" in run("parse", "-t", "the dog", *options).stdout
    rows = json.loads(run("surprisal", "-t", "the dog", "--json", *options).stdout)["rows"]
    assert [row["surprisal"] > 0 for row in rows] == [True, True]
    assert json.loads(run("evaluate", gold, "--json", *options).stdout)["failed"] == 0
    assert run("sample", "--max-length", 5, *options).exit_code == 0
    assert run("predict", "-t", "the dog", *options).exit_code == 0


def refusal(path, out):
    result = run("import", path, "--out", out)
    assert result.exit_code == 1
    assert not out.exists()
    assert str(path) in result.stderr
    assert result.stderr.count("\n") == 1
    return result.stderr


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        (IN_ORDER | {"fixed_stack": False}, "a swapped in-order stack"),
        (
            IN_ORDER | SUBWORDS | {"fixed_stack": False, "not_swap_in_order_stack": True},
            "in-order subwords without --fixed_stack",
        ),
        ({"composition": "attention"}, "attention composition"),
        (SUBWORDS | {"proto": b"\x00\xff"}, "not a whole"),
        (SUBWORDS | {"proto": "pieces.model"}, "not a whole"),
        ({"scheme": "other"}, "not a whole"),
        ({"extra": {"model_state_dict": {}}}, "not a whole"),
        ({"extra": {"note": Fraction(1, 2)}}, "names fractions.Fraction"),
    ],
)
def test_other_kinds_are_refused_by_name(path, out, settings, reason):
    write_checkpoint(path, **settings)
    assert reason in refusal(path, out)


def test_pieces_that_mark_the_starts_of_words_are_refused(path, out):
    write_checkpoint(path, proto=piece_model(treat_whitespace_as_suffix=False), **SUBWORDS)
    assert "does not mark the ends of words" in refusal(path, out)


def test_a_pickle_runs_no_code(path, out, tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    write_checkpoint(path, extra={"note": Call()})
    assert ".mkdir" in refusal(path, out)
    assert not (tmp_path / "made").exists()


def test_files_that_are_not_checkpoints_are_refused(path, out):
    assert "No such file" in refusal(path, out)
    write_checkpoint(path)
    for content in path.read_bytes()[:-500], b"", b"(S (NP cats) (VP sleep))\n":
        path.write_bytes(content)
        assert "truncated, damaged or not a checkpoint" in refusal(path, out)
    torch.save([torch.zeros(2)], path)
    assert "not a whole" in refusal(path, out)


def test_a_model_is_replaced_only_when_asked_and_only_by_a_good_one(path, out):
    write_checkpoint(path)
    run("import", path, "--out", out)
    write_checkpoint(path, composition="attention")
    assert run("import", path, "--out", out, "--overwrite").exit_code == 1
    write_checkpoint(path, w_dim=8)
    assert "--overwrite" in run("import", path, "--out", out).stderr
    assert rnng.load(out).info()["width"] == 6
    assert run("import", path, "--out", out, "--overwrite").exit_code == 0
    assert rnng.load(out).info()["width"] == 8


IN_PIECES = "--unkmethod subword --vocabsize 300"
PEER_RUNS = {
    "words": ("--unkmethod berkeleyrule --vocabminfreq 2", "--fixed_stack"),
    "older": ("--unkmethod berkeleyrule2 --vocabminfreq 2 --lowercase", "--w_dim 24"),
    "in-order": ("--vocabminfreq 2", "--strategy in_order --fixed_stack"),
    "older-in-order": ("--vocabminfreq 2", "--strategy in_order --not_swap_in_order_stack"),
    "subwords": (
        f"{IN_PIECES} --keep_ptb_bracket --lowercase",
        "--fixed_stack --sp_model p-spm.model",
    ),
    "in-order-subwords": (
        f"{IN_PIECES} --subword_type unigram",
        "--strategy in_order --fixed_stack --sp_model p-spm.model",
    ),
}


@pytest.fixture(scope="module")
def peer_runs(data, tmp_path_factory):
    """A folder with a folder for each run, and the trees whose logits they hold."""
    root = tmp_path_factory.mktemp("peer")
    trees = [t for t in rnng.read_trees(data / "gum" / "dev.mrg") if len(t.words()) <= 15][:120]
    parts = {"train": trees, "dev": trees[::4]}
    for name, (preparation, training) in PEER_RUNS.items():
        (place := root / name).mkdir()
        for part, some in parts.items():
            (place / part).write_text("".join(f"{tree}\n" for tree in some), encoding="utf-8")
        (place / "arguments").write_text(
            f"--trainfile train --valfile dev --testfile dev --outputfile p --jobs 1 "
            f"{preparation}\n"
            "--train_file p-train.json --val_file p-val.json --device cpu --num_epochs 2 "
            f"--batch_size 32 --lr 0.02 --w_dim 32 --h_dim 32 {training}\n"
        )
    python = os.environ.get("RNNG_PEER_PYTHON", sys.executable)
    command = [python, Path(__file__).with_name("peer_logits.py"), *root.iterdir()]
    environment = os.environ | {"PYTHONPATH": str(Path(os.environ["RNNG_PEER"]).resolve())}
    subprocess.run(command, env=environment, check=True)
    return root, parts["dev"]


@pytest.mark.skipif("RNNG_PEER" not in os.environ, reason="set RNNG_PEER to rnng-pytorch")
@pytest.mark.parametrize("name", PEER_RUNS)
def test_against_rnng_pytorch(peer_runs, name):
    root, trees = peer_runs
    expected = torch.load(root / name / "logits.pt")
    imported = import_checkpoint(root / name / "rnng.pt", "model").network
    vocabulary, gaps = imported.vocabulary, []
    kept = {
        "actions": slice(1, None),
        "words": [*map(expected["symbols"].index, vocabulary.symbols)],
    }
    for number, tree in enumerate(trees):
        symbols = [vocabulary.symbols[n] for n in vocabulary.encode(tree.words())]
        assert symbols == expected["tokens"][number]
        for ours, kind in zip(logits(imported, tree), kept, strict=True):
            gaps.append((ours - expected[kind][number][:, kept[kind]]).abs().max().item())
    print(f"largest differences: actions {max(gaps[::2]):.1e}, words {max(gaps[1::2]):.1e}")
    assert max(gaps) < 1e-4
