"""Pages and downloads, with the headers that keep them private."""

from urllib.parse import quote

from fastapi.responses import HTMLResponse, Response
from starlette.types import Scope

from bidwright.presentation.html import STYLE
from bidwright.presentation.markup import content_policy
from bidwright.workbench.rendering import inline, render
from bidwright.workbench.visit import Download

_STYLE, _SCRIPT = (
    STYLE + inline("workbench.css"),
    inline("scripts/idiomorph.min.js", "scripts/shelf.js", "scripts/projects.js", "scripts/workbench.js"),
)
_POLICY = f"{content_policy(_STYLE, _SCRIPT)}; connect-src 'self'; form-action 'self'"

HEADERS = {
    "Content-Security-Policy": f"{_POLICY}; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    # With `no-referrer` a browser would post with the Origin `null`, which is refused.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def address(scope: Scope) -> str:
    """The path and query that were asked for, without the site's prefix."""
    path = quote(scope["path"].removeprefix(scope.get("root_path", "")))
    return f"{path}?{query}" if (query := quote(scope["query_string"], safe="%&=+")) else path


def html(scope: Scope, template: str, **context: object) -> str:
    call = scope.get("state", {}).get("call")
    return render(
        f"pages/{template}.html",
        root=scope.get("root_path", ""),
        key_name=call.key_name if call else "",
        style=_STYLE,
        script=_SCRIPT,
        policy=_POLICY,
        **context,
    )


def page(scope: Scope, template: str, status: int = 200, **context: object) -> Response:
    return HTMLResponse(html(scope, template, **context), status, HEADERS)


def attachment(file: Download) -> Response:
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"}
    return Response(file.data, headers=HEADERS | disposition, media_type=file.media_type)
