"""`dimred explore`: serve the live page on this machine."""

from importlib.util import find_spec

from dimred.data.spec import DatasetSpec
from dimred.errors import UserError
from dimred.methods import MODULES
from dimred.parameters import declared

_LOOPBACK = "127.0.0.1"


def explore(datasets: dict[str, DatasetSpec], port: int | None, open_browser: bool) -> None:
    """Serve until interrupted. `datasets` come first in the menu, then the built-in and generated ones."""
    if find_spec("gradio") is None:
        raise UserError('dimred explore needs Gradio. Install the extra `explore`: pip install ".[explore]".')
    import gradio
    from starlette.middleware import Middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    from dimred.report.explorer import build
    from dimred.report.live import try_setting
    from dimred.report.templates import ASSETS

    examples = {
        name: DatasetSpec(**{key: name}, standardize=key == "builtin")
        for key in ("builtin", "generator")
        for name in declared(DatasetSpec)[key].choices
    }
    print("Loading the methods ...", flush=True)
    for method in MODULES:  # so that no first click waits for compiled code
        try_setting("iris", examples["iris"], method, {}, 0)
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
            # Another site's page must not reach the data by pointing its own name at this machine.
            app_kwargs={"middleware": [Middleware(TrustedHostMiddleware, [_LOOPBACK, "localhost"])]},
            theme=gradio.themes.Default(
                primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"]
            ),
            css_paths=ASSETS / "explorer.css",
            footer_links=[],
            inbrowser=open_browser,
            quiet=True,
            prevent_thread_lock=True,
        )
    except OSError:
        raise UserError(f"Port {port or 'search'} is in use. Choose another with --port.") from None
    print(f"Exploring at {address} (Ctrl+C stops it)", flush=True)
    app.block_thread()
