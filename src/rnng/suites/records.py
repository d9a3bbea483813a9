"""JSON and table rows, checked against a schema, with faults named by their place."""

import json
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from rnng.errors import RnngError
from rnng.io.files import PathLike, locate, read_lines

Record = TypeVar("Record", bound=BaseModel)


def check(schema: type[Record], value: object, place: str) -> Record:
    if not isinstance(value, dict):
        raise RnngError(f"{place}: this must be an object with {', '.join(schema.model_fields)}.")
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        field = " ".join(f"#{key + 1}" if isinstance(key, int) else key for key in fault["loc"])
        advice = {"missing": "is missing. Add it", "model_type": "must be an object"}
        problem = advice.get(fault["type"], f"is not valid. {fault['msg']}")
        raise RnngError(f"{place}: `{field}` {problem}.") from None


def parse_json(text: str, path: PathLike, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{locate(path, first_line + error.lineno - 1)}, column {error.colno}"
        raise RnngError(f"{place}: this is not JSON ({error.msg}). Mend it.") from None
    except (RecursionError, ValueError):
        raise RnngError(f"{path}: this JSON is too deep or too large to be a suite.") from None


def json_lines(schema: type[Record], path: PathLike, encoding: str) -> Iterator[tuple[int, Record]]:
    """(line number, record) for each line that is not blank."""
    for number, line in read_lines(path, encoding):
        if line.strip():
            yield number, check(schema, parse_json(line, path, number), locate(path, number))
