"""The scenarios, in the shape of each provider's model list."""

import httpx

from playground.simulator.scenarios import SCENARIOS
from translators.registry import DIALECTS, simulation_of
from translators.values import JsonObject


def list_models(request: httpx.Request) -> JsonObject | None:
    """Return None if the path is not that of a model list."""
    name = request.url.path.rpartition("/")[2]
    lists = [each for dialect in DIALECTS.values() for each in simulation_of(dialect).model_lists if each.name == name]
    shown = {*request.headers, *request.url.params}
    # Several providers use `/models`. A request without a key may not show which is meant; it gets the lists together.
    meant = [each for each in lists if shown & set(each.marks)][:1] or [each for each in lists if each.answers_anyone]
    models = {scenario.id: scenario.description for scenario in SCENARIOS.values()}
    return {field: value for each in meant for field, value in each.write(models).items()} or None
