"""A command for the shell, as a key of a task."""

from typing import Annotated

from pydantic import Field

ShellCommand = Annotated[str, Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
