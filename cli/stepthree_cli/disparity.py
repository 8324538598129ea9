"""`stepthree disparity`."""

import json

import typer

from stepthree_cli.inputs import CommandInputs, with_inputs


@with_inputs
def disparity(inputs: CommandInputs) -> None:
    """Measure the disparity in the contested decisions and print it as JSON. Trains nothing.

    Example:
    stepthree disparity tests.csv --group race --protected Black --reference White --score result --cutoff 70
    """
    from stepthree.disparity.step_one import measure_disparity
    from stepthree.sample.draw import draw_sample

    sample = draw_sample(inputs.table, inputs.roles, test=inputs.test, scores=inputs.scores, modelling=False)
    figures = measure_disparity(sample).model_dump(mode="json")
    typer.echo(json.dumps({**figures, "data": sample.summary.model_dump(mode="json")}, indent=2))
