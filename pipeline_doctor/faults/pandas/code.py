"""Text edits to a pandas stage that preserve its formatting, quoting and comments."""

import ast
import re
from collections.abc import Sequence

from pipeline_doctor.faults.pandas.syntax import SyntaxIndex, get_argument, get_literal, get_name, get_receiver
from pipeline_doctor.faults.registry import Edit, apply_edits

type Edits = list[Edit]
"""The edits of one rewrite. Empty if the rewrite does not apply."""

_PRIMARY_NODES = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.Constant | ast.List | ast.Dict
_TIGHT_BINDING_NODES = ast.Attribute | ast.BinOp | ast.UnaryOp | ast.Compare | ast.BoolOp | ast.Await | ast.Starred
_REST_OF_LINE = re.compile(r"[ \t]*,?[ \t]*(\r?\n|\Z)")
_COMMENT_LINES = re.compile(r"(?:^[ \t]*#.*\n)*\Z", re.MULTILINE)
_VARIABLE = re.compile(r"(?<![\w.\"'])[^\W\d]\w*(?![\w\"']|=[^=])")


class PythonCode(SyntaxIndex):
    """The code of a pandas stage. Edit methods return `Edits` and leave the instance unchanged."""

    def replace_node(self, node: ast.AST, text: str) -> Edits:
        return [Edit(self.get_start(node), self.get_end(node), text)]

    def append_text(self, node: ast.AST, text: str) -> Edits:
        return [Edit(self.get_end(node), self.get_end(node), text)]

    def delete_range(self, start: int, end: int) -> Edits:
        return self.remove_unused_variables([Edit(start, end, "")])

    def quote_string(self, value: str, style_node: ast.AST | None = None) -> str:
        """Return `value` as a string literal, in the quote style of `style_node` or else of the stage."""
        sample = self.uncommented_text if style_node is None else self.get_source(style_node)[-1]
        quote = "'" if sample.count("'") > sample.count('"') else '"'
        needs_no_escapes = value.isprintable() and not {quote, "\\"} & set(value)
        return f"{quote}{value}{quote}" if needs_no_escapes else repr(value)

    def set_value(self, node: ast.AST, value: object) -> Edits:
        """Replace the literal `node` with `value`."""
        return self.replace_node(node, self.quote_string(value, node) if isinstance(value, str) else repr(value))

    def rename_attribute(self, node: ast.expr, name: str) -> Edits:
        """Change the method that `node` calls, or the attribute that it reads, to `name`."""
        attribute = node.func if isinstance(node, ast.Call) else node
        if not isinstance(attribute, ast.Attribute):
            return []
        return [Edit(self.get_end(attribute) - len(attribute.attr), self.get_end(attribute), name)]

    def replace_method_call(self, call: ast.Call, text: str) -> Edits:
        """Replace the method name and arguments of `call` with `text`, keeping its receiver."""
        return self.remove_unused_variables(
            [Edit(name_edit.start, self.get_end(call), text) for name_edit in self.rename_attribute(call, "")]
        )

    def set_operator(self, left: ast.AST, right: ast.AST, symbol: str) -> Edits:
        start = self.get_outer_span(left)[1]
        end = self.get_outer_span(right)[0]
        separator = self.uncommented_text[start:end]
        return [Edit(end - len(separator.lstrip()), start + len(separator.rstrip()), symbol)]

    def format_operand(self, node: ast.expr) -> str:
        """Return the source of `node`, parenthesized if it is needed before a dot or beside an operator."""
        text = self.get_source(node)
        return text if isinstance(node, _PRIMARY_NODES) and "\n" not in text else f"({text})"

    def replace_with_child(self, node: ast.expr, child: ast.expr) -> Edits:
        """Replace `node` with its subexpression `child`."""
        start, end = self.get_outer_span(node)
        parent = self.get_parent(node)
        if isinstance(parent, ast.BinOp | ast.BoolOp) and (start, end) == (self.get_start(node), self.get_end(node)):
            text = (
                self.get_outer_source(child) if isinstance(node, ast.BinOp | ast.BoolOp) else self.format_operand(child)
            )
        elif isinstance(parent, _TIGHT_BINDING_NODES) or get_receiver(parent) is node or "\n" in self.get_source(child):
            text = self.format_operand(child)
        else:
            text = self.format_operand(child) if isinstance(child, ast.NamedExpr) else self.get_source(child)
        return self._remove_self_assignment(node, child) or self.remove_unused_variables([Edit(start, end, text)])

    def remove_chain_link(self, link: ast.expr, first_link: ast.expr | None = None) -> Edits:
        """Remove `link`, or `first_link` through `link`, from a method chain, with any `.str`, `.dt` or `.loc`."""
        base = get_receiver(first_link or link)
        if isinstance(base, ast.Attribute) and base.attr in ("str", "dt", "loc"):
            base = base.value
        if base is None:
            return []
        statement = self.get_parent(link)
        if isinstance(statement, ast.Expr):
            in_place = isinstance(link, ast.Call) and get_literal(get_argument(link, "inplace"))
            return self.remove_statement(statement) if in_place else []
        base_start, start = self.get_outer_span(base)
        if base_start > self.get_start(link):
            return self.replace_with_child(link, base)
        return self._remove_self_assignment(link, base) or self.remove_unused_variables(
            self._delete_link_text(link, base, start)
        )

    def _delete_link_text(self, link: ast.expr, base: ast.expr, start: int) -> Edits:
        end = self.get_end(link)
        dot_offset = end - len(self.uncommented_text[start:end].lstrip())
        ends_line = (
            not self.uncommented_text[end:].lstrip(" \t").startswith(",") and "\\" not in self.text[start:dot_offset]
        )
        if ends_line and (line_edits := self._delete_whole_lines(dot_offset, end)):
            return line_edits
        # A bare `orders = df` would reveal that a call was removed.
        is_alias = isinstance(base, ast.Name) and isinstance(self.get_parent(link), ast.Assign)
        return [Edit(start, end, ".copy()" if is_alias else "")]

    def _remove_self_assignment(self, node: ast.expr, child: ast.expr) -> Edits:
        """Remove the assignment if replacing `node` with `child` would leave `x = x` or `df.assign(x=df["x"])`."""
        match self.get_parent(node), child:
            case ast.Assign(targets=[target]) as statement, _ if self.get_source(target) == self.get_source(child):
                return self.remove_statement(statement)
            case ast.keyword(arg=str(name)) as keyword, ast.Subscript(value=frame, slice=column):
                call = self.get_parent(keyword)
                is_same_column = (
                    get_literal(column) == name
                    and isinstance(frame, ast.Name)
                    and frame.id == get_name(get_receiver(call))
                )
                if is_same_column and isinstance(call, ast.Call) and get_name(call) == "assign":
                    return self.remove_argument(call, name) if len(call.keywords) > 1 else self.remove_chain_link(call)
        return []

    def add_argument(self, call: ast.Call, text: str) -> Edits:
        arguments = self._get_arguments(call)
        if not arguments:
            return [Edit(self.get_end(call) - 1, self.get_end(call) - 1, text)]
        if self.get_end(arguments[-1]) == self.get_end(call):
            return []
        start, end = self.get_outer_span(arguments[-1])
        indent = self.text[self._get_line_start(start) : start]
        line_suffix = _REST_OF_LINE.match(self.uncommented_text, end)
        is_on_own_line = indent.isspace() and self._get_line_start(self.get_start(arguments[0])) < self._get_line_start(
            start
        )
        if is_on_own_line and line_suffix and "," in line_suffix[0]:
            line_end = line_suffix.end() - len(line_suffix[1])
            return [Edit(line_end, line_end, f"{line_suffix[1]}{indent}{text},")]
        return [Edit(end, end, f", {text}")]

    def set_argument(self, call: ast.Call, name: str, position: int | None, value: object) -> Edits:
        if argument := get_argument(call, name, position):
            return (
                self.remove_unused_variables(self.set_value(argument, value))
                if get_literal(argument) is not None
                else []
            )
        return self.add_argument(call, f"{name}={self.quote_string(value) if isinstance(value, str) else repr(value)}")

    def remove_argument(self, call: ast.Call, name: str, position: int | None = None) -> Edits:
        argument = get_argument(call, name, position)
        if argument is None or argument in call.args[:-1]:
            return []
        items = self._get_arguments(call)
        if len(items) == 1:
            opening = self.uncommented_text.index("(", self.get_outer_span(call.func)[1])
            return self.delete_range(opening + 1, self.get_end(call) - 1)
        index = next(
            item_index for item_index, item in enumerate(items) if argument in (item, getattr(item, "value", None))
        )
        return self._remove_span([self.get_outer_span(item) for item in items], index)

    def remove_item(self, collection: ast.expr, index: int) -> Edits:
        """Remove the item at `index` from a list, tuple, set or dict literal that has other items."""
        match collection:
            case ast.Dict(keys=keys, values=values) if all(keys):
                pairs = zip(filter(None, keys), values, strict=True)
                spans = [(self.get_outer_span(key)[0], self.get_outer_span(value)[1]) for key, value in pairs]
            case ast.List(elts=items) | ast.Set(elts=items) | ast.Tuple(elts=[_, _, _, *_] as items):
                spans = [self.get_outer_span(item) for item in items]
            case _:
                return []
        return self._remove_span(spans, index) if len(spans) > 1 else []

    def remove_statement(self, statement: ast.AST) -> Edits:
        return self.remove_unused_variables(self._delete_statement_lines(statement))

    def remove_unused_variables(self, edits: Edits) -> Edits:
        """Extend `edits` with the removal of each variable that they leave unused."""
        remaining_text = apply_edits(self.uncommented_text, edits)
        for name in sorted(
            {name for edit in edits for name in _VARIABLE.findall(self.uncommented_text, edit.start, edit.end)}
        ):
            if name == "result" or name not in self.assignments or _VARIABLE.findall(remaining_text).count(name) != 1:
                continue
            for removal in self._delete_statement_lines(self.assignments[name][0]):
                if all(removal.end <= edit.start or edit.end <= removal.start for edit in edits):
                    return self.remove_unused_variables([*edits, removal])
        return edits

    def _delete_statement_lines(self, statement: ast.AST) -> Edits:
        # Never remove the last statement of a block, so that the block cannot become empty.
        parent = self.get_parent(statement)
        if not isinstance(parent, ast.Module) and statement not in getattr(parent, "body", [])[:-1]:
            return []
        edits = self._delete_whole_lines(self.get_start(statement), self.get_end(statement))
        if edits and self.text[: edits[0].start][-2:] in ("", "\n\n") and self.text.startswith("\n", edits[0].end):
            return [Edit(edits[0].start, edits[0].end + 1, "")]
        return edits

    def _delete_whole_lines(self, start: int, end: int) -> Edits:
        """Delete the lines that contain only the text from `start` to `end`, with comments on and above them."""
        line_start = self._get_line_start(start)
        line_suffix = _REST_OF_LINE.match(self.uncommented_text, end)
        comments = _COMMENT_LINES.search(self.text, 0, line_start)
        if (
            self.uncommented_text[line_start:start].strip()
            or not line_suffix
            or not comments
            or "\\" in self.text[end : line_suffix.end()]
        ):
            return []
        return [
            Edit(
                line_start if self.uncommented_text[comments.start() : line_start].strip() else comments.start(),
                line_suffix.end(),
                "",
            )
        ]

    def _remove_span(self, spans: Sequence[tuple[int, int]], index: int) -> Edits:
        start, end = spans[index]
        if self.uncommented_text[end:].lstrip(" ").startswith(",") and (
            line_edits := self._delete_whole_lines(start, end)
        ):
            return self.remove_unused_variables(line_edits)
        if index == len(spans) - 1:
            return self.delete_range(spans[index - 1][1], end)
        return self.delete_range(start, spans[index + 1][0])

    def _get_arguments(self, call: ast.Call) -> list[ast.AST]:
        return sorted([*call.args, *call.keywords], key=self.get_start)

    def _get_line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1
