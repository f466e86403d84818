"""An index of a pandas stage's syntax tree, with the text offsets of each node."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

_STRING_OR_COMMENT = re.compile(
    r"""('''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*")|#[^\r\n]*|\\(?=[\r\n])""",
    re.DOTALL,
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")
_PLAIN_STRING = re.compile(r"""(["'])(?:(?!\1)[^\\\r\n#])+\1""")
_QUERY_SYNTAX = re.compile(r"@|`[^`]*`")
_CLOSING_PARENTHESIS = re.compile(r"\s*\)")


def get_name(node: ast.AST | None) -> str:
    """Return the last name in a call, attribute or variable: `merge` for `a.merge(b)`, `pd.merge` and `merge`."""
    match node:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)) | ast.Attribute(attr=name) | ast.Name(id=name):
            return name
    return ""


def get_receiver(node: ast.AST | None) -> ast.expr | None:
    """Return the object of a method call, attribute access or subscript, or None for any other `node`."""
    match node:
        case ast.Call(func=ast.Attribute(value=value)) | ast.Attribute(value=value) | ast.Subscript(value=value):
            return value
    return None


def iter_chain(node: ast.expr | None) -> Iterator[ast.expr]:
    """Yield the links of the method chain that ends at `node`, last first."""
    while node is not None:
        yield node
        node = get_receiver(node)


def get_argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    """Return the argument of `call` passed as keyword `name` or at `position`, or None."""
    for keyword in call.keywords:
        if keyword.arg == name:
            return keyword.value
    if position is None or position >= len(call.args) or isinstance(call.args[position], ast.Starred):
        return None
    return call.args[position]


def get_literal(node: ast.AST | None) -> object:
    """Return the value of a constant or a negative number, or None for any other `node`."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as value)):
            return -value
    return None


def get_number(node: ast.AST | None) -> float | None:
    """Return the value of a numeric literal with magnitude below 1e18, or None."""
    value = get_literal(node)
    return value if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e18 else None


def get_string(node: ast.AST | None) -> str:
    """Return the value of a string literal, or an empty string."""
    value = get_literal(node)
    return value if isinstance(value, str) else ""


class SyntaxIndex:
    """Looks up nodes by type and name. The expression inside a `.query()` string is indexed too."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.uncommented_text = _STRING_OR_COMMENT.sub(lambda match: match[1] or " " * len(match[0]), text)
        """The text with comments and line continuations replaced by spaces."""
        self._spans: dict[ast.AST, tuple[int, int]] = {}
        self._parents: dict[ast.AST, ast.AST] = {}
        self._nodes_by_type: dict[type, list[ast.AST]] = defaultdict(list)
        self._calls_by_name: dict[str, list[ast.Call]] = defaultdict(list)
        self._index_tree(ast.parse(text), text, 0)
        for call in self.find_nodes(ast.Call):
            self._calls_by_name[get_name(call)].append(call)
        for call in self.find_calls("query"):
            self._index_query(get_argument(call, "expr", 0))

    def _index_tree(self, tree: ast.AST, text: str, offset: int) -> None:
        lines = [(offset + line.start(), line[0].encode()) for line in _LINE.finditer(text)]

        def to_offset(line_number: int, byte_column: int) -> int:
            start, line = lines[line_number - 1]
            return start + len(line[:byte_column].decode())

        pending = [tree]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.expr | ast.stmt | ast.keyword):
                end = to_offset(node.end_lineno or 1, node.end_col_offset or 0)
                self._spans[node] = to_offset(node.lineno, node.col_offset), end
                self._nodes_by_type[type(node)].append(node)
            # F-strings and match patterns are never rewritten, so their children are not indexed.
            if not isinstance(node, ast.JoinedStr | ast.pattern):
                children = list(ast.iter_child_nodes(node))
                self._parents.update(dict.fromkeys(children, node))
                pending.extend(reversed(children))

    def _index_query(self, query: ast.expr | None) -> None:
        if query is None or not _PLAIN_STRING.fullmatch(self.get_source(query)):
            return
        text = _QUERY_SYNTAX.sub(lambda match: "_" * len(match[0]), get_string(query))
        try:
            condition = ast.parse(text, mode="eval").body
        except SyntaxError:
            return
        self._parents[condition] = query
        self._index_tree(condition, text, self.get_start(query) + 1)

    def find_nodes[Node: ast.AST](self, node_type: type[Node]) -> list[Node]:
        return self._nodes_by_type.get(node_type, [])  # type: ignore[return-value]

    def find_calls(self, *names: str) -> list[ast.Call]:
        """Return the function and method calls with one of `names`."""
        return [call for name in names for call in self._calls_by_name.get(name, ())]

    def find_method_calls(self, *names: str) -> list[ast.Call]:
        """Return the method calls with one of `names`, excluding functions of `pd` and `np`."""
        return [
            call
            for call in self.find_calls(*names)
            if get_receiver(call) and get_name(get_receiver(call)) not in ("pd", "np")
        ]

    def find_attributes(self, *names: str) -> list[ast.Attribute]:
        return [node for node in self.find_nodes(ast.Attribute) if node.attr in names]

    def get_parent(self, node: ast.AST) -> ast.AST | None:
        return self._parents.get(node)

    def iter_ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def iter_following_links(self, node: ast.expr) -> Iterator[ast.expr]:
        """Yield the links after `node` in its method chain."""
        for ancestor in self.iter_ancestors(node):
            if isinstance(ancestor, ast.Attribute) and getattr(self.get_parent(ancestor), "func", None) is ancestor:
                continue
            if not isinstance(ancestor, ast.expr) or get_receiver(ancestor) is not node:
                return
            node = ancestor
            yield node

    @cached_property
    def assignments(self) -> dict[str, list[ast.Assign]]:
        """The single-target assignments to each variable, by variable name."""
        assignments = defaultdict(list)
        for statement in self.find_nodes(ast.Assign):
            if len(statement.targets) == 1 and isinstance(statement.targets[0], ast.Name):
                assignments[statement.targets[0].id].append(statement)
        return dict(assignments)

    def resolve_variable(self, node: ast.expr | None) -> ast.expr | None:
        """Return the expression last assigned to the variable `node`, or `node` itself if there is none."""
        if not isinstance(node, ast.Name):
            return node
        assignments = self.assignments.get(self.get_source(node).removeprefix("@"), [])
        earlier_values = [
            statement.value for statement in assignments if self.get_end(statement) <= self.get_start(node)
        ]
        return earlier_values[-1] if earlier_values else node

    def trace_chain(self, node: ast.expr | None) -> Iterator[ast.expr]:
        """Yield the links of the method chain that ends at `node`, last first, following variable assignments."""
        while node is not None:
            yield node
            resolved = self.resolve_variable(node)
            node = get_receiver(node) if resolved is node else resolved

    def get_start(self, node: ast.AST) -> int:
        return self._spans[node][0]

    def get_end(self, node: ast.AST) -> int:
        return self._spans[node][1]

    def get_source(self, node: ast.AST) -> str:
        return self.text[self.get_start(node) : self.get_end(node)]

    def get_outer_span(self, node: ast.AST) -> tuple[int, int]:
        """Return the start and end offsets of `node`, including its enclosing parentheses."""
        start, end = self._spans[node]
        parent = self.get_parent(node)
        limit = self.get_end(parent) - 1 if isinstance(parent, ast.Call) else len(self.text)
        while (closing := _CLOSING_PARENTHESIS.match(self.uncommented_text, end, limit)) and (
            prefix := self.uncommented_text[:start].rstrip()
        )[-1:] == "(":
            start = len(prefix) - 1
            end = closing.end()
        return start, end

    def get_outer_source(self, node: ast.AST) -> str:
        return self.text[slice(*self.get_outer_span(node))]
