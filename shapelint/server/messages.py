"""Findings, shapes and edits as the protocol spells them."""

from __future__ import annotations

from lsprotocol import types as lsp

from shapelint.editor import spots
from shapelint.editor.spots import Spot
from shapelint.report import wording
from shapelint.report.finding import Finding, Suggestion
from shapelint.report.report import related_places
from shapelint.report.rule import UNUSED_IGNORE, page_uri
from shapelint.server.places import Places

SOURCE = "shapelint"
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


def diagnostic(finding: Finding, places: Places) -> lsp.Diagnostic:
    advice = wording.advice(finding)
    return lsp.Diagnostic(
        range=places.for_client(finding.location).range,
        message=wording.full_message(finding) + (f"\nhelp: {advice}" if advice else ""),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        code_description=lsp.CodeDescription(page_uri(finding.rule)),
        source=SOURCE,
        tags=[lsp.DiagnosticTag.Unnecessary] if finding.rule == UNUSED_IGNORE else None,
        related_information=[
            lsp.DiagnosticRelatedInformation(places.for_client(each.location), each.message)
            for each in related_places(finding)
        ],
    )


def notice(message: str) -> lsp.Diagnostic:
    start = lsp.Position(0, 0)
    return lsp.Diagnostic(lsp.Range(start, start), message, severity=lsp.DiagnosticSeverity.Warning, source=SOURCE)


def hint(spot: Spot, places: Places) -> lsp.InlayHint:
    end = places.for_client(spot.location).range.end
    return lsp.InlayHint(end, str(spot.shape), kind=lsp.InlayHintKind.Type, padding_left=True)


def hover(spot: Spot, places: Places, client: lsp.ClientCapabilities) -> lsp.Hover:
    abilities = client.text_document and client.text_document.hover
    paragraphs = spots.description(spot)
    if abilities and lsp.MarkupKind.Markdown in (abilities.content_format or ()):
        content = lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(map(spots.as_markdown, paragraphs)))
    else:
        content = lsp.MarkupContent(lsp.MarkupKind.PlainText, "\n".join(paragraphs))
    return lsp.Hover(content, places.for_client(spot.location).range)


def action(edit: Suggestion, finding: Finding | None, places: Places) -> lsp.CodeAction:
    target = places.for_client(edit.location)
    title = wording.suggested(edit, finding.location) if finding else edit.message
    return lsp.CodeAction(
        title=title[0].upper() + title[1:],
        kind=(lsp.CodeActionKind.QuickFix if finding else lsp.CodeActionKind.RefactorRewrite).value,
        diagnostics=[diagnostic(finding, places)] if finding else None,
        is_preferred=bool(finding and _edits_in_place(finding) == [edit]),
        edit=lsp.WorkspaceEdit(changes={target.uri: [lsp.TextEdit(target.range, edit.replacement)]}),
    )


def _edits_in_place(finding: Finding) -> list[Suggestion]:
    """Its suggestions, less those that change a caller in another file."""
    return [each for each in finding.suggestions if each.location.path == finding.location.path]
