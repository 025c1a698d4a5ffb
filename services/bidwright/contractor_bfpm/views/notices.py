"""The short answers: the rules to publish, a verification and a calibration."""

from bidwright.presentation.blocks import Block, Facts, Points, Section, View, findings
from bidwright.presentation.figures import listed, number, share
from bidwright.schemas.contractors import CRITERIA, CalibrationResponse, PublishedRules, Verification


def rules(published: PublishedRules) -> View:
    stated = published.rules
    unfixed = [criterion for criterion in CRITERIA if criterion not in stated.factor_weights]
    digest = Facts({"Digest": published.rules_digest, "The SHA-256 of": published.canonical}, verbatim=True)
    left_open = f"The factor weights of {listed(unfixed)} are left to the members. To fix them, state factor_weights."
    caution = left_open if unfixed and (stated.weights or stated.fuzzy_weights) else None
    return View("Rules of the tender", [Section("Publish this digest before bids are opened", [digest, caution])])


def verification(outcome: Verification) -> View:
    verdict = "Verified: the tender gives" if outcome.verified else "NOT verified: the tender does not give"
    blocks: list[Block] = [
        f"{verdict} this result.",
        Points(outcome.differences),
        Facts({"Digest of the tender": outcome.input_digest}, verbatim=True),
        Section("Read these yourself", [Points(outcome.notes)]),
    ]
    return View("Verification", blocks)


def calibration(result: CalibrationResponse) -> View:
    fit = (
        f"Fitted to {number(result.answers)} answers. A typical answer is missed by {share(result.error, 1)} of its "
        f"gamble's range, against {share(result.error_before, 1)} before."
    )
    parameters = Facts({'"parameters"': result.parameters.model_dump_json(indent=2)}, verbatim=True)
    return View("Calibration", [fit, findings(result.findings), Section("Publish these with the tender", [parameters])])
