"""The code actions that fix a finding or replace a name."""

from lsprotocol import types as lsp

from ...engine.rename import has_placeholder_name
from ...engine.results import RULES, Finding
from ...engine.workers.client import Priority
from ...syntax.functions import Function
from ..commands import arguments
from ..commands.arguments import create_command
from ..commands.workspace_edit import create_workspace_edit
from ..documents import Document
from ..state import Server
from .diagnostics import create_diagnostic

_MAX_RENAME_FIXES = 3
_ACTION_LITERALS = "text_document.code_action.code_action_literal_support"

Action = lsp.Command | lsp.CodeAction


def create_doc_fixes(server: Server, document: Document, text_range: lsp.Range) -> list[Action]:
    """Return the comment edits of the findings on the lines of `text_range`."""
    if not server.supports(_ACTION_LITERALS):
        return []  # A bare command cannot carry an edit.
    return [
        lsp.CodeAction(
            title=finding.fix.title,
            kind=lsp.CodeActionKind.QuickFix,
            diagnostics=[create_diagnostic(document, finding)],
            edit=create_workspace_edit(server, document, [finding.fix.edit]),
        )
        for finding in document.findings
        if finding.fix
        and (span := document.to_range(finding.span)).start.line <= text_range.end.line
        and text_range.start.line <= span.end.line
    ]


async def create_name_actions(
    server: Server, document: Document, method: Function, fixes_only: bool
) -> list[Action]:
    """Return quick fixes for a finding or a placeholder, or else a command to choose a name."""
    [result] = await server.session.name_cache.get(document.source, [method], Priority.NAMES)
    findings = [finding for finding in document.findings if _is_on_name(finding, method)]
    can_rename = server.can_apply_edits and result.verdict != "contract" and not method.is_override
    candidates = [candidate.text for candidate in result.rename_candidates] if can_rename else []
    names = [finding.suggestion for finding in findings if finding.suggestion and can_rename]
    if result.verdict == "rename" or has_placeholder_name(method):
        names += candidates
    fixes = [
        create_command(document, method, f"Rename to {name}", arguments.RENAME, newName=name)
        for name in list(dict.fromkeys(names))[:_MAX_RENAME_FIXES]
    ]
    if findings or result.verdict == "rename":
        fixes.append(create_command(document, method, "Keep this name", arguments.KEEP_NAME))
    actions: list[Action] = [*fixes]
    if server.supports(_ACTION_LITERALS):
        diagnostics = [create_diagnostic(document, finding) for finding in findings]
        kind = lsp.CodeActionKind.QuickFix
        actions = [
            lsp.CodeAction(title=fix.title, kind=kind, diagnostics=diagnostics, command=fix)
            for fix in fixes
        ]
    if candidates and not names and not fixes_only:
        title = "namelens: Choose another name"
        actions.append(create_command(document, method, title, arguments.RENAME, choose=True))
    return actions


def _is_on_name(finding: Finding, method: Function) -> bool:
    is_same_method = finding.function.name_start == method.name_start
    return is_same_method and not RULES[finding.rule].is_about_doc
