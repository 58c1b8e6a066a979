"""A stand-in for providers that answers in real wire bytes. It plays scripts; it is not a model."""

from playground.simulator.scenarios import SCENARIOS, Scenario
from playground.simulator.transport import BASE_URL, SCENARIO_HEADER, TRIAL_HEADER, SimulatorTransport

__all__ = ["BASE_URL", "SCENARIOS", "SCENARIO_HEADER", "TRIAL_HEADER", "Scenario", "SimulatorTransport"]
