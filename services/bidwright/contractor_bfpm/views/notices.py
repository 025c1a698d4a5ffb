"""The short answers: the rules to publish, a verification and a calibration."""

from bidwright.contractor_bfpm.views.award import rules_section
from bidwright.presentation.blocks import Block, Facts, Points, Section, Table, View, findings
from bidwright.presentation.figures import amount, in_unit, listed, number, share
from bidwright.schemas.contractors import CRITERIA, CalibrationResponse, PublishedRules, Verification


def rules(published: PublishedRules) -> View:
    stated, follows = published.rules, published.consequences
    unfixed = [criterion for criterion in CRITERIA if criterion not in stated.factor_weights]
    is_open = unfixed and stated.has_weights
    digest = Facts({"Digest": published.rules_digest, "The SHA-256 of": published.canonical}, verbatim=True)
    left_open = (
        f"The factor weights of {listed(unfixed)} are left to the members. To fix them, state them in the rules."
    )
    rows = [
        [each.label, amount(each.money, 0 if (each.money or 0) >= 100 else 2), share(each.share, 1)]
        for each in follows.worth
    ]
    worth = Table(["Advantage", in_unit("Worth", stated.currency), "Of the price"], rows)
    reweighting = follows.reweighting.statement if follows.reweighting else None
    measure = f"For a price of {amount(follows.price)}." if follows.price else "State a budget to see this in money."
    blocks: list[Block] = [
        rules_section(stated, published.in_words),
        Section("What follows from these rules", [Points(follows.statements), reweighting]),
        Section("How much more a bid can ask for an advantage, and still draw level", [worth], measure),
        Section("Publish this digest before bids are opened", [digest, left_open if is_open else None]),
    ]
    return View("Rules of the tender", blocks)


def verification(outcome: Verification) -> View:
    if not outcome.verified:
        verdict = "NOT verified: the tender does not give this result."
    elif outcome.quality_digest:
        verdict = (
            "Verified: no rule and no score has moved since this quality result, whose digest the tender still gives. "
            "To check its figures too, give the tender as it was while the prices were sealed."
        )
    elif outcome.wording_checked:
        verdict = "Verified: the tender gives this result, in every word."
    else:
        verdict = (
            f"Verified in all that binds: its digests, ranks, values, bars and winner. Its advice and wording were not "
            f"checked, because the earlier release {outcome.release} wrote it. Rely on the statement below, and not on "
            "any sentence in it."
        )
    blocks: list[Block] = [
        verdict,
        Points(outcome.differences),
        f"{'The true statement' if outcome.verified else 'The files given come to this'}: {outcome.statement}",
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
