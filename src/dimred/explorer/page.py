"""The page of `dimred explore`. Its controls are made from the methods' declarations."""

import re
from collections.abc import Mapping
from typing import Any

import gradio as gr

from dimred.common.errors import UserError
from dimred.common.parameters import Parameter, alternatives, resolve
from dimred.config.grid import Scope
from dimred.explorer.live import Trial, try_setting
from dimred.figures.palette import drawing_order
from dimred.methods import MODULES, get_method
from dimred.methods.naming import axis_titles
from dimred.metrics.catalogue import find_score, score_columns
from dimred.preprocessing.settings import DatasetSpec
from dimred.report.payload import MOST_POINTS, pack_axes, pack_samples, to_json
from dimred.report.templates import render
from dimred.report.words import declarations, value_text

State = dict[Any, Any]
"""A value for each of some of the page's components."""

_MAP = '<div id="map"><div class="legend"></div><div class="plot"></div><div class="status"></div></div>'
_UNFOLDED = 4
"""How many of a method's parameters show at first. They are declared with the most telling first."""
_LATEST_ONLY: dict[str, Any] = {"trigger_mode": "always_last", "queue": False, "api_visibility": "private"}


class Controls:
    """Every method has its own section of controls, and only that of the chosen method shows."""

    def __init__(self, datasets: Mapping[str, DatasetSpec]) -> None:
        self.datasets = datasets
        self.dataset = gr.Dropdown(list(datasets), label="Data set", filterable=False)
        titles = [(get_method(name).title, name) for name in MODULES]
        self.method = gr.Radio(titles, value="pca", label="Method")
        self.k = gr.Radio([1, 2, 3], value=2, label="Components")
        self.sections, self.parameters = {}, {}
        for name in MODULES:
            with gr.Column(visible=False) as self.sections[name]:
                self.parameters[name] = _parameter_controls(name)
        self.seed = gr.Number(0, label="seed", visible=False)
        own = (control for controls in self.parameters.values() for control in controls.values())
        self.inputs: set[Any] = {self.dataset, self.method, self.k, self.seed, *own}

    def applying(self, state: State) -> dict[str, Any]:
        """The values of the chosen method's parameters that apply, given the others."""
        values = {name: state[control] for name, control in self.parameters[state[self.method]].items()}
        known = declarations(state[self.method])
        return {name: values[name] for name in values if known[name].when.items() <= values.items()}

    def arrange(self, state: State) -> State:
        method, applying = state[self.method], self.applying(state)
        shown: State = {section: name == method for name, section in self.sections.items()}
        shown |= {control: name in applying for name, control in self.parameters[method].items()}
        shown[self.seed] = get_method(method).random
        return {part: gr.update(visible=visible) for part, visible in shown.items()}

    def trial(self, state: State) -> Trial:
        name, method = state[self.dataset], state[self.method]
        values = {
            key: _typed(value) for key, value in self.applying(state).items() if value not in ("", None)
        }
        seed = state[self.seed] if get_method(method).random else None
        (seed,) = resolve(Scope, {"method": method, "seeds": seed}).seeds or (0,)
        return try_setting(name, self.datasets[name], method, values | {"k": state[self.k]}, seed)


def build(datasets: Mapping[str, DatasetSpec]) -> gr.Blocks:
    with gr.Blocks(title="dimred explore", analytics_enabled=False, fill_width=True) as app, gr.Row():
        with gr.Column(scale=0, min_width=320):
            gr.Markdown("## dimred explore")
            controls = Controls(datasets)
        with gr.Column(min_width=320):
            problem = gr.HTML(visible=False, padding=False)
            with gr.Tab("Projection"):
                canvas = gr.HTML(_MAP, padding=False, apply_default_css=False)
            with gr.Tab("Metrics"):
                metrics = gr.HTML()
            config = gr.Code(
                language="yaml", label="For config.yaml", show_line_numbers=False, elem_id="config"
            )
        points = gr.Textbox(visible=False)

        def redraw(state: State) -> tuple[Any, ...]:
            try:
                trial = controls.trial(state)
            except UserError as error:
                return gr.update(value=render("explorer.html.j2", problem=error), visible=True), "", "", ""
            return (
                gr.update(visible=False),
                _map(trial, state[controls.method]),
                _metrics(trial),
                trial.config,
            )

        inputs, outputs = controls.inputs, [problem, points, metrics, config]
        choices = [control.change for control in inputs if isinstance(control, gr.Radio)]
        gr.on(
            choices,
            controls.arrange,
            inputs,
            [*controls.sections.values(), *inputs],
            show_progress="hidden",
            **_LATEST_ONLY,
        )
        changes = [app.load, *(control.change for control in inputs)]
        gr.on(
            changes, redraw, inputs, outputs, show_progress="minimal", show_progress_on=canvas, **_LATEST_ONLY
        ).then(None, points, js="(json) => showMap(json)")
    return app


def _parameter_controls(method: str) -> dict[str, Any]:
    known = declarations(method)
    names = [name for name in known if name != "k" and not isinstance(known[name].default, tuple)]
    controls = {name: _control(name, known[name]) for name in names[:_UNFOLDED]}
    if names[_UNFOLDED:]:
        with gr.Accordion("More parameters", open=False):
            controls |= {name: _control(name, known[name]) for name in names[_UNFOLDED:]}
    return controls


def _control(name: str, parameter: Parameter) -> Any:
    """Numbers are typed as in the config, so `auto` and `null` work too. An empty box is the default."""
    kinds, default = alternatives(parameter.type), parameter.default
    words: dict[str, Any] = {"label": name, "info": parameter.meaning}
    if bool in kinds:
        return gr.Checkbox(default, **words)
    if int not in kinds and float not in kinds:
        return gr.Radio(list(parameter.choices), value=default, **words)
    return gr.Textbox(
        "", placeholder="default" if default is None else value_text(default), max_lines=1, **words
    )


def _typed(value: Any) -> Any:
    """Text in brackets is a list. `resolve` reads the rest."""
    return re.findall(r"[^][,\s]+", value) if str(value).startswith("[") else value


def _map(trial: Trial, method: str) -> str:
    Y = trial.fit.embedding
    rows, titles = (
        drawing_order(len(Y))[:MOST_POINTS],
        axis_titles(method, range(Y.shape[1]), trial.fit.traces),
    )
    samples = pack_samples(trial.data, rows)
    return to_json({"samples": samples, "axes": pack_axes(Y[rows]), "titles": titles, "n": len(Y)})


def _metrics(trial: Trial) -> str:
    return render(
        "explorer.html.j2",
        scores=[(find_score(column), trial.scores[column]) for column in score_columns(trial.scores)],
        spectrum=trial.spectrum,
        corner=trial.fit.traces.get("kernel_corner", ()),
    )
