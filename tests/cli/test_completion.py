import pytest
from click.testing import CliRunner

from rnng.cli import main


def complete(line):
    """What the command answers to the script that `bash_source` prints."""
    words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    environment = {"_RNNG_COMPLETE": "bash_complete", **words}
    return CliRunner().invoke(main, env=environment, prog_name="rnng").stdout.split()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rnng su", ["plain,suite", "plain,surprisal"]),
        ("rnng parse --word", ["plain,--word-beam"]),
        ("rnng train --arch gat", ["plain,gated-attention"]),
        ("rnng surprisal te", ["file,te"]),
        ("rnng parse --threads 2 --model my", ["file,my"]),
    ],
)
def test_commands_options_choices_and_files_complete(line, expected):
    assert complete(line) == expected


def test_every_option_that_takes_a_path_completes_as_one():
    for name, command in main.commands.items():
        for option in command.params:
            if (option.metavar or "").startswith(("FILE", "DIR")) and option.opts[0][0] == "-":
                assert complete(f"rnng {name} {option.opts[0]} a") == ["file,a"]
