"""textDocument/codeAction: quick fixes, and the commands for editors without code lenses."""

from lsprotocol import types as lsp

from ...engine.workers.client import Priority
from ...syntax.functions import Function
from ..commands import arguments
from ..commands.arguments import create_command
from ..documents import Document
from ..method_annotations import gets_name_advice
from ..state import Server
from .diagnostics import wait_for_findings
from .quick_fixes import Action, create_doc_fixes, create_name_actions


async def get_code_actions(server: Server, params: lsp.CodeActionParams) -> list[Action]:
    uri, requested_kinds = params.text_document.uri, params.context.only
    start, end = params.range.start, params.range.end
    actions: list[Action] = []
    document = server.get_supported_document(uri)
    includes_fixes = not requested_kinds or lsp.CodeActionKind.QuickFix in requested_kinds
    if document and includes_fixes:
        # Just after an edit, the editor still shows the diagnostics of the previous version.
        if any(diagnostic.source == "namelens" for diagnostic in params.context.diagnostics):
            await wait_for_findings(server, document)
        actions += create_doc_fixes(server, document, params.range)
    if document and (function := document.find_function_at(start, with_comment_only=True)):
        is_on_name_line = start.line == document.source.get_line_number(function) - 1
        if is_on_name_line and gets_name_advice(document, function) and includes_fixes:
            actions += await create_name_actions(
                server, document, function, fixes_only=bool(requested_kinds)
            )
        # Commands have no kind, so a request for specific kinds, as sent on save, gets none.
        # The VS Code extension has them in its menus, and shows no light bulb in method bodies.
        if not requested_kinds and (is_on_name_line or not server.has_custom_ui):
            actions += await _create_function_commands(server, document, function)
    # A block cursor is sent as a selection of one character.
    has_selection = start.line != end.line or end.character - start.character > 1
    is_enabled = server.settings.enabled and uri in server.documents
    if has_selection and is_enabled and not requested_kinds and not server.has_custom_ui:
        argument = {"uri": uri, "range": params.range}
        title = "namelens: Summarize the selection"
        actions.append(lsp.Command(title=title, command=arguments.SUMMARIZE, arguments=[argument]))
    return actions


async def _create_function_commands(
    server: Server, document: Document, function: Function
) -> list[lsp.Command]:
    def create_action(title: str, command: str, **options: object) -> lsp.Command:
        return create_command(document, function, f"namelens: {title}", command, **options)

    commands: list[lsp.Command] = []
    if gets_name_advice(document, function):
        commands.append(create_action("Explain the predicted name", arguments.WHY))
        [name_result] = await server.session.name_cache.get(
            document.source, [function], Priority.NAMES
        )
        if name_result.verdict not in ("agrees", "contract") and not function.is_override:
            commands.append(
                create_action("Why not my name?", arguments.EXPLAIN, against=function.name)
            )
        commands += (
            create_action("Explain the predicted comment", arguments.EXPLAIN, comment=True),
            create_action("Compare the models", arguments.COMPARE),
        )
    if server.model_server:
        commands.append(create_action(f"Ask {server.model_server.model}", arguments.ASK))
    if function.doc is None and not function.is_override and server.can_apply_edits:
        commands.append(create_action("Insert doc comment", arguments.INSERT_COMMENT))
    return commands
