"""What the graders that run a task's command and read its output have in common."""

from dataclasses import dataclass

from trialbox.core.grading import Evidence, Grader
from trialbox.core.limits import MB, Amount
from trialbox.core.sandbox import Sandbox
from trialbox.core.shell import ShellCommand
from trialbox.core.task import Task
from trialbox.core.tree import Tree
from trialbox.graders.keys import Patterns
from trialbox.graders.protect import trusted_tree
from trialbox.graders.reading import MAX_TEXT, as_text, resolve
from trialbox.graders.running import Ended, Head, run_to_end
from trialbox.graders.verdict import UnmetError, quoted


@dataclass(frozen=True)
class Outcome:
    command: str
    ended: Ended
    stdout: Head
    stderr: Head

    def require_exit(self, code: int) -> None:
        if self.ended.cut_short:
            raise UnmetError(f"{quoted(self.command)} {self.ended.cut_short}")
        if self.ended.exit_code != code:
            last = (self.stderr.text.strip() or self.stdout.text.strip()).rpartition("\n")[2]
            hint = f": {quoted(last, 200)}" if last else ""
            raise UnmetError(f"{quoted(self.command)} exited with {self.ended.exit_code}, expected {code}{hint}")

    def text(self, stream: str = "stdout") -> str:
        output = self.stdout if stream == "stdout" else self.stderr
        if output.dropped:
            raise UnmetError(f"{quoted(self.command)} printed more than {MAX_TEXT // MB} MB")
        return as_text(output.head)


class Commanding(Grader):
    command: ShellCommand
    stdin: str = ""
    time_limit: Amount = 600.0
    editable: Patterns = ()

    def tree_to_run(self, task: Task, submission: Tree, commands: str) -> tuple[Tree, list[str]]:
        """The trusted tree and the ignored edits. Expected output stays out."""
        tree, ignored = trusted_tree(task, submission, commands, (), self.editable)
        withheld = {
            resolve(task.hidden, table["equals_file"])
            for table in task.graders
            if table["kind"] == "command" and table.get("equals_file")
        }
        return {path: entry for path, entry in tree.items() if path not in withheld}, ignored

    def gives_away(self, task: Task, tree: Tree, output: str) -> bool:
        """Whether code in the sandbox could read the expected output in the command or in the task's files."""
        own = (entry for path, entry in tree.items() if entry in (task.workspace.get(path), task.hidden.get(path)))
        texts = (as_text(entry.read()) for entry in own if len(output) <= entry.size <= MAX_TEXT)
        return output in self.command or any(output in text for text in texts)


def run_command(evidence: Evidence, sandbox: Sandbox, command: str, seconds: float, stdin: str = "") -> Outcome:
    stdout, stderr = Head(MAX_TEXT, evidence.log), Head(MAX_TEXT, evidence.log)
    ended = run_to_end(sandbox, sandbox.places.shell(command), seconds, stdout, stderr, stdin=stdin.encode())
    return Outcome(command, ended, stdout, stderr)
