"""A parser that reads with a pretrained encoder: alone, and as a proposal for the generator."""

from study import Study, treebank_arguments

SETTINGS = {"arch": "discriminative", "transitions": "in-order", "epochs": 3, "seed": 1}


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L12-v2")
    arguments = parser.parse_args()
    study = Study("encoder", arguments)

    model = study.train("encoder", encoder=arguments.encoder, **SETTINGS)
    if arguments.train_only:
        return
    study.evaluate("greedy, all test trees", model, arguments.test)
    study.evaluate("beam, all test trees", model, arguments.test, search="beam", beam=10)
    study.evaluate("greedy", model)
    study.save()
    _, generator = study.generator()
    study.evaluate("generator, beam", generator)
    study.evaluate("generator, importance sampling", generator, proposal=model)
    study.save()


if __name__ == "__main__":
    main()
