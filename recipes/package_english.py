"""Put a trained model inside the package, in half precision, with its dev scores.

python recipes/prepare_masc.py MASC data
rnng train data/train.mrg --dev data/dev.mrg --config recipes/english.toml --out english
rnng forecast english --out english --overwrite
python recipes/package_english.py english data/dev.mrg

english-gpt2 stands on the model that those commands package:

rnng train data/train.mrg --dev data/dev.mrg --config recipes/english-gpt2.toml --out guided
python recipes/package_english.py guided data/dev.mrg
"""

import argparse
import tomllib
from pathlib import Path

import rnng
from rnng.named import NAMED
from rnng.storage import folder

HERE = Path(__file__).parent
# These are settled after training, and change no weight.
CARD = "version", "licence", "credit", "notes"
GUIDE_WEIGHTS = "opening_weight", "phrase_weight", "span_weight"


def package(model: Path, dev: Path | None) -> None:
    bundle, history = folder.load(model), (model / folder.HISTORY).read_text()
    target = NAMED[bundle.config.about.name].folder
    recipe = tomllib.loads((HERE / f"{target.name}.toml").read_text(encoding="utf-8"))
    bundle.annotate(**{name: recipe[name] for name in CARD})
    if bundle.guide:
        bundle.config = bundle.config.with_settings(
            **{name: recipe[name] for name in GUIDE_WEIGHTS}
        )
    folder.save(bundle, target, history, half=True)
    if dev is None:
        return
    # Scores are those of the rounded weights.
    found = rnng.load(target).evaluate(dev, parameters=HERE / "masc.prm", beam=60)
    scores = {f"dev_{name}": round(found[name], 2) for name in ("f1", "perplexity", "tag_accuracy")}
    bundle.annotate(scores=bundle.config.about.scores | scores)
    folder.save(bundle, target, history, half=True)
    print(found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("dev", type=Path, nargs="?", help="without it, no search is scored")
    package(**vars(parser.parse_args()))
