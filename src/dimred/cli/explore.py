"""`dimred explore`: serve the live page on this machine."""

import webbrowser
from importlib.util import find_spec

from dimred.common.errors import UserError
from dimred.common.parameters import declared, resolve
from dimred.io.source import GENERATORS
from dimred.methods import MODULES
from dimred.preprocessing.settings import DatasetSpec

_LOOPBACK = "127.0.0.1"


def explore(datasets: dict[str, DatasetSpec], port: int | None, open_browser: bool) -> None:
    """Serve until interrupted. `datasets` come first in the menu, then the built-in and generated ones."""
    if find_spec("gradio") is None:
        raise UserError('dimred explore needs Gradio. Install the extra `explore`: pip install ".[explore]".')
    import gradio
    from starlette.middleware import Middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.responses import FileResponse
    from starlette.routing import Route

    from dimred.explorer.live import try_setting
    from dimred.explorer.page import build
    from dimred.report.templates import ASSETS, PLOTLY, render

    examples = {
        name: resolve(DatasetSpec, {key: name, "standardize": key == "builtin"})
        for key, names in (("builtin", declared(DatasetSpec)["builtin"].choices), ("generator", GENERATORS))
        for name in names
    }
    app = build(datasets | {name: spec for name, spec in examples.items() if name not in datasets})
    try:
        # Each choice is spelled out, because Gradio would otherwise take it from the environment.
        _, address, _ = app.launch(
            server_name=_LOOPBACK,
            server_port=port,
            share=False,
            ssr_mode=False,
            mcp_server=False,
            run_history=False,
            app_kwargs={
                # Another site's page must not reach the data by pointing its own name at this machine.
                "middleware": [Middleware(TrustedHostMiddleware, [_LOOPBACK, "localhost"])],
                "routes": [Route("/plotly.min.js", FileResponse(PLOTLY))],
            },
            head=render("explorer-head.html.j2"),
            css_paths=[ASSETS / "map.css", ASSETS / "explorer.css"],
            theme=gradio.themes.Default(
                primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"]
            ).set(body_text_color_subdued="*neutral_500"),
            footer_links=[],
            quiet=True,
            prevent_thread_lock=True,
        )
    except OSError:
        raise UserError(
            f"Cannot listen on port {port or '7860 or above'}. Choose a free one with --port."
        ) from None
    print("Loading the methods ...", flush=True)
    for method in MODULES:  # so that no first click waits for compiled code
        try_setting("iris", examples["iris"], method, {}, 0)
    print(f"Exploring at {address} (Ctrl+C stops it)", flush=True)
    if open_browser:
        webbrowser.open(address)
    app.block_thread()
