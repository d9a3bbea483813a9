"""Put a trained model inside the package, in half precision, with its dev scores.

python recipes/prepare_masc.py MASC data
rnng train data/train.mrg --dev data/dev.mrg --config recipes/english.toml --out english
python recipes/package_english.py english data/dev.mrg
"""

import argparse
import tomllib
from pathlib import Path

import rnng
from rnng.storage import folder
from rnng.storage.hub import PACKAGED

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("dev", type=Path)
    arguments = parser.parse_args()

    bundle, history = folder.load(arguments.model), (arguments.model / folder.HISTORY).read_text()
    # The notes tell of test scores, which are known only after training.
    recipe = tomllib.loads((HERE / "english.toml").read_text(encoding="utf-8"))
    bundle.annotate(notes=recipe["notes"])
    folder.save(bundle, PACKAGED, history, half=True)
    # Scores are those of the rounded weights.
    found = rnng.load().evaluate(arguments.dev, parameters=HERE / "masc.prm", beam=60)
    scores = {f"dev_{name}": round(found[name], 2) for name in ("f1", "perplexity", "tag_accuracy")}
    bundle.annotate(scores=bundle.config.about.scores | scores)
    folder.save(bundle, PACKAGED, history, half=True)
    print(found)


if __name__ == "__main__":
    main()
