"""Stand-ins for a provider, and a sender that drives a shrinker against one."""

import json
from dataclasses import dataclass, field
from functools import cache

from translators.conversation import Conversation
from translators.registry import DIALECTS, simulation_of
from translators.requests import encode_request
from translators.shrinking import Response, Shrinker
from translators.simulation.fields import Field
from translators.simulation.prompt import ProviderError
from translators.simulation.wire import Incoming, json_bytes
from translators.target import Target

VAGUE = "Request contains an invalid argument."
ACCEPTED = Response(200)


def refusing(dialect, message=VAGUE, status=400):
    return Response(
        status, json_bytes(simulation_of(DIALECTS[dialect]).write_error(ProviderError(message, status=status)))
    )


@cache
def _envelope(dialect):
    sent = encode_request(Conversation(), Target(dialect, model="single-call"))
    return DIALECTS[dialect].route.find(sent.path, anywhere=True), sent.headers


def simulators_objection(body, dialect):
    simulation = simulation_of(DIALECTS[dialect])
    try:
        simulation.read(Incoming(Field(body, simulation.wording), *_envelope(dialect)))
    except ProviderError as error:
        return error.message
    return None


def refusing_if(dialect, fails, message=VAGUE, status=400):
    return lambda body: refusing(dialect, message, status) if fails(body) else ACCEPTED


def vague_provider(dialect, fails):
    """It refuses what the simulator does too, in the same words, so a badly formed probe leads to a wrong answer."""
    return refusing_if(dialect, lambda body: fails(body) or simulators_objection(body, dialect))


def plain_provider(dialect):
    """The simulator's own refusals, in its own words."""
    return lambda body: refusing(dialect, said) if (said := simulators_objection(body, dialect)) else ACCEPTED


@dataclass
class Run:
    shrinker: Shrinker
    probes: list = field(default_factory=list)
    verdicts: list = field(default_factory=list)

    def finish(self, provider):
        while (probe := self.shrinker.next_probe()) is not None:
            self.probes.append(probe)
            self.verdicts.append(self.shrinker.tell(provider(json.loads(probe.content))))
        self.report = self.shrinker.report()
        return self


def shrink(body, target, provider, **options):
    return Run(Shrinker(body, target, **options)).finish(provider)
