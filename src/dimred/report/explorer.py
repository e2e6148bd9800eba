"""The page of `dimred explore`. Its controls are made from the methods' declarations."""

from collections.abc import Mapping
from typing import Any

import gradio as gr

from dimred.data.spec import DatasetSpec
from dimred.errors import UserError
from dimred.experiment.grid import Scope
from dimred.methods import MODULES, get_method
from dimred.metrics.catalogue import find_score, score_columns
from dimred.parameters import Parameter, alternatives, declared, resolve
from dimred.report.live import Outcome, compute
from dimred.report.projection import projection
from dimred.report.templates import render
from dimred.report.words import axis_titles

_UNFOLDED = 4
"""How many of a method's parameters show at first. They are declared with the most telling first."""
_EIGENVALUES = 10


def build(datasets: Mapping[str, DatasetSpec]) -> gr.Blocks:
    with gr.Blocks(title="dimred explore", analytics_enabled=False, fill_width=True) as app, gr.Row():
        with gr.Column(scale=0, min_width=320):
            gr.Markdown("## dimred explore")
            dataset = gr.Dropdown(list(datasets), label="Data set", filterable=False)
            method = gr.Radio(
                [(get_method(name).title, name) for name in MODULES], value="pca", label="Method"
            )
            k = gr.Radio([1, 2, 3], value=2, label="Components")
            sections, controls = {}, {}
            for name in MODULES:
                with gr.Column(visible=False) as sections[name]:
                    controls[name] = _controls(name)
            seed = gr.Number(0, label="seed", visible=False)
        with gr.Column(min_width=320):
            problem = gr.HTML(visible=False)
            with gr.Tab("Projection"):
                plot = gr.Plot(show_label=False)
            with gr.Tab("Metrics"):
                metrics = gr.HTML()
            config = gr.Code(
                language="yaml", label="For config.yaml", show_line_numbers=False, interactive=False
            )
        inputs = {dataset, method, k, seed, *(box for own in controls.values() for box in own.values())}

        def applying(state: dict[Any, Any]) -> dict[str, Any]:
            """The values of the chosen method's parameters that apply, given the others."""
            values = {name: state[box] for name, box in controls[state[method]].items()}
            known = declared(get_method(state[method]).settings)
            return {name: values[name] for name in values if known[name].when.items() <= values.items()}

        def arrange(state: dict[Any, Any]) -> dict[Any, Any]:
            shown = {section: name == state[method] for name, section in sections.items()}
            shown |= {box: name in applying(state) for name, box in controls[state[method]].items()}
            shown[seed] = get_method(state[method]).random
            return {part: gr.update(visible=visible) for part, visible in shown.items()}

        def redraw(state: dict[Any, Any]) -> tuple[Any, ...]:
            values = {name: value for name, value in applying(state).items() if value is not None}
            try:
                (number,) = resolve(Scope, {"method": state[method], "seeds": state[seed] or 0}).seeds or ()
                name = state[dataset]
                outcome = compute(name, datasets[name], state[method], values | {"k": state[k]}, number)
            except UserError as error:
                return (
                    gr.update(value=render("explorer.html.j2", problem=str(error)), visible=True),
                    None,
                    "",
                    "",
                )
            titles = axis_titles(state[method], state[k], outcome.fit.traces)
            figure = projection(outcome.data, outcome.fit.embedding, titles)
            return gr.update(visible=False), figure, _metrics(outcome), outcome.config

        changes = [app.load, *(control.change for control in inputs)]
        latest: dict[str, Any] = {"trigger_mode": "always_last", "api_visibility": "private"}
        gr.on(changes, arrange, inputs, [*sections.values(), *inputs], show_progress="hidden", **latest)
        gr.on(
            changes,
            redraw,
            inputs,
            [problem, plot, metrics, config],
            show_progress="minimal",
            show_progress_on=plot,
            **latest,
        )
    return app


def _controls(method: str) -> dict[str, Any]:
    known = declared(get_method(method).settings)
    names = [name for name in known if name != "k" and not isinstance(known[name].default, tuple)]
    controls = {name: _control(name, known[name]) for name in names[:_UNFOLDED]}
    if names[_UNFOLDED:]:
        with gr.Accordion("More parameters", open=False):
            controls |= {name: _control(name, known[name]) for name in names[_UNFOLDED:]}
    return controls


def _control(name: str, parameter: Parameter) -> Any:
    """A number's box may be empty, which stands for the default."""
    kinds, default = alternatives(parameter.type), parameter.default
    words: dict[str, Any] = {"label": name, "info": parameter.meaning}
    if bool in kinds:
        return gr.Checkbox(default, **words)
    if int not in kinds and float not in kinds:
        return gr.Radio(list(parameter.choices), value=default, **words)
    number = default if isinstance(default, int | float) else None
    step = 0.1 if float in kinds and (number or 0) < 5 else 1
    return gr.Number(number, placeholder="auto" if number is None else str(number), step=step, **words)


def _metrics(outcome: Outcome) -> str:
    traces = outcome.fit.traces
    ratios = traces.get("variance_ratios", ())[:_EIGENVALUES]
    # PCA keeps the eigenvalues of its k components in the model; the shares give the further ones.
    eigenvalues = traces.get(
        "eigenvalues",
        ratios * outcome.fit.model.variances[0] / ratios[0]
        if hasattr(outcome.fit.model, "variances")
        else (),
    )
    return render(
        "explorer.html.j2",
        scores=[(find_score(column), outcome.scores[column]) for column in score_columns(outcome.scores)],
        spectrum=list(zip(eigenvalues, ratios, strict=False)),
        corner=traces.get("kernel_corner", ()),
    )
