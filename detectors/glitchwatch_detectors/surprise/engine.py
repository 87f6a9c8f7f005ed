"""The loop over a frame's events: judge each, then learn what can be trusted."""

import math

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.surprise import (
    bounds,
    company,
    faults,
    forecast,
    judging,
    pools,
    precedents,
    relations,
    rhythm,
    tallies,
)
from glitchwatch_detectors.surprise.layout import (
    DOWN,
    ERROR_BINS,
    MISSING,
    MOODS,
    NOBODY,
    RELATION,
    RESTING,
    ROUGH,
    SMOOTH,
    STUCK,
    UP,
    WRONG_RATE,
    Record,
    Records,
)
from glitchwatch_detectors.surprise.reports import FINDINGS, describe, expect_from, open_report

WARM_UP = 40
RHYTHM_EVIDENCE = 4.0
NEW_CAUSE = 8.0
CROWD_DISCOUNT = 1.0
CROWD_EVIDENCE = 0.0


@step
def _forget_relation(contexts: Records, variable: Record, v: int) -> None:
    for mood in range(MOODS):
        variable.gates[mood, RELATION].hits = variable.gates[mood, RELATION].misses = 0
        for slot in range(len(contexts)):
            if contexts[slot].variable == v:
                contexts[slot].gates[mood, RELATION].hits = contexts[slot].gates[mood, RELATION].misses = 0
    variable.error_totals[RELATION] = 0
    for i in range(ERROR_BINS):
        variable.errors[RELATION, i] = 0


@kernel
def run(
    models,
    variables,
    contexts,
    patterns,
    memory,
    all_changes,
    all_levels,
    all_unknown,
    ticks,
    causes,
    entities,
    lenience,
    evidence,
    out,
    moves,
    stills,
    found,
    blanks,
    terms,
    work,
):  # type: ignore
    model, blank = models[0], blanks[0]
    width = len(variables)
    reported = 0
    for row in range(len(ticks)):
        changes, levels, unknown, traces, tick = (
            all_changes[row],
            all_levels[row],
            all_unknown[row],
            memory[entities[row]],
            ticks[row],
        )
        count = judging.collect_moves(moves, variables, changes, levels)
        moved = moves[:count]
        partial = False
        for v in range(width):
            partial |= unknown[v]
        cause = pools.mix(causes[row], partial)
        key = cause
        for m in range(count):
            key ^= company.mark(moves[m].variable, company.direction(moves[m].change))
        for i in range(FINDINGS + 1):
            found[i].evidence = -math.inf
        top = -math.inf
        pinned = model.baseline_events > 0
        warm = model.events >= WARM_UP
        crowd = -1
        for m in range(count):
            move = moves[m]
            v = move.variable
            variable = variables[v]
            judging.situate(move, moves[1 if m == 0 and count > 1 else 0], variable, traces[v], cause, tick, levels[v])
            move.slot = pools.find(contexts, move.key)
            context = blank if move.slot == NOBODY else contexts[move.slot]
            judging.foresee(move, variable, context, traces[v], changes, levels)
            move.chance = company.chance_to_move(move, variable, company.rate(model, variable), patterns, key, changes)
            faults.weigh(move, model, variable, context, levels)
            if causes[row] != 0 or partial:
                move.evidence -= NEW_CAUSE / (1.0 + context.weight)
            crowd += move.evidence > CROWD_EVIDENCE
        crowd = max(crowd, 0)
        for m in range(count):
            move = moves[m]
            variable = variables[move.variable]
            top = max(top, move.evidence)
            if warm and move.evidence + lenience >= 0:
                report = open_report(found, move.variable, move.kind, move.evidence, move.change)
                describe(report, move, variable, blank if move.slot == NOBODY else contexts[move.slot], levels)

        judging.ask_companions(stills, moved, variables)
        alike = company.seen(patterns, key)
        for v in range(width):
            if changes[v] != 0:
                continue
            variable, trace, still = variables[v], traces[v], stills[v]
            still.evidence = -math.inf
            if unknown[v]:
                rhythm.restart(trace)
                continue
            edge = bounds.edge(variable, levels[v]) > 0 or levels[v] == bounds.ceiling(variable, levels)
            if count > 0 and not partial and variable.typical > 0 and alike < 16:
                still.evidence = judging.weigh_still(
                    still, v, model, variable, variable.habits[trace.mood, int(edge)], patterns, key, alike
                )
                top = max(top, still.evidence)
                if warm and still.evidence + lenience >= 0:
                    report = open_report(found, v, MISSING, still.evidence, 0.0)
                    expect_from(report, variable.changes)
                    report.held, report.cases = still.held, still.cases
                    if still.caller != NOBODY:
                        report.related[0] = moves[still.caller].variable
            if trace.rest < rhythm.LONGEST_REST:
                trace.rest += 1
            if not edge and rhythm.overdue(variable.rhythm, trace, tick):
                trace.silenced = True
                report = open_report(found, v, STUCK, RHYTHM_EVIDENCE, 0.0)
                expect_from(report, variable.changes)
                report.detail, report.cases = rhythm.gap(trace, tick), variable.rhythm.longest_gap

        accepted = True
        if warm and top > precedents.LEARNED_BELOW:
            first = found[0]
            accepted = precedents.recurs(
                variables[first.variable], 0, first.kind, first.observed, top, crowd, model.events
            )
        for m in range(count):
            move = moves[m]
            if move.slot != NOBODY and precedents.lasts(contexts[move.slot], not accepted and move.evidence > 0):
                accepted = True
        weight = 1.0 if accepted else precedents.DOUBT_WEIGHT / top

        for m in range(count):
            move = moves[m]
            v = move.variable
            variable, trace = variables[v], traces[v]
            if move.slot == NOBODY or contexts[move.slot].key != move.key:
                move.slot = pools.lightest(contexts, move.key)
                contexts[move.slot] = blank
                contexts[move.slot].key, contexts[move.slot].variable = move.key, v
            context = contexts[move.slot]
            forecast.learn_trust(move, variable, context, weight)
            tallies.count_outcome(variable.habits[trace.mood, int(bounds.edge(variable, move.before) > 0)], 1.0, 0.0)
            trace.mood = SMOOTH if forecast.kept_course(move, variable) else ROUGH
            if accepted:
                model.active += variable.typical == 0
                forecast.learn_change(move, variable, context)
            if not math.isnan(move.level):
                trace.astray = (trace.astray or not accepted) and not bounds.within(variable, move.level)
                if accepted and not trace.astray:
                    bounds.learn_level(move, variable, levels)
            company.learn_companions(move, variable, moved, changes, weight)
            error = rhythm.time_move(variable.rhythm, trace, tick, pinned)
            if error != 0:
                report = open_report(found, v, WRONG_RATE, RHYTHM_EVIDENCE + abs(error), move.change)
                report.detail, report.cases = math.exp(-error), math.exp(variable.rhythm.pace) / rhythm.LAP
            if accepted or move.evidence < 0:
                trace.earlier, trace.change, trace.gap = trace.change, move.change, min(move.gap, 1e30)
            trace.tick, trace.timed, trace.rest, trace.silenced = tick, True, 0, False

        if count > 0:
            for v in range(width):
                if changes[v] == 0 and not unknown[v] and traces[v].mood != RESTING:
                    edge = bounds.edge(variables[v], levels[v]) > 0
                    tallies.count_outcome(variables[v].habits[traces[v].mood, int(edge)], 0.0, weight)
                    traces[v].mood = RESTING
            for m in range(count):
                variables[moves[m].variable].habits[RESTING, 0].hits = variables[moves[m].variable].habits[
                    RESTING, 1
                ].hits = 0
            company.learn_pattern(patterns, key, weight)
            if accepted and not partial:
                relations.keep_example(model, variables, moves[0], changes, levels)
                for m in range(count):
                    v = moves[m].variable
                    variable = variables[v]
                    total = variable.moves[DOWN] + variable.moves[UP]
                    if total >= max(variable.next_fit, 8):
                        variable.next_fit = total + min(total, 64.0 * max(width, 16))
                        if relations.refit(model, variables, v, terms, work):
                            _forget_relation(contexts, variable, v)
            model.events += 1

        evidence[row] = max(top, found[0].evidence) + lenience if warm else math.nan
        for i in range(FINDINGS):
            if warm and found[i].evidence + lenience >= 0:
                found[i].row = row
                out[reported] = found[i]
                reported += 1
    return reported
