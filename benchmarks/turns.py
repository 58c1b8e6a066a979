"""How well an app's exchanges are linked and its faults found, on recorded traffic, and what that costs.

uv run python -m benchmarks.turns CORPUS [--verbose]

CORPUS is xz-compressed JSON lines with `source` (a program, then `#` and a number), `url`, `dialect`, `provider`,
`model`, `status`, and `request` and `response` as Latin-1 text. A program's exchanges are neighbours, in order.
"""

import argparse
import json
import lzma
import random
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial
from itertools import pairwise
from urllib.parse import urlsplit

from benchmarks.harness import print_machine
from benchmarks.redaction import least_seconds
from tests.translators.turns.exchanges import WINDOW, link_all, read_exchange
from tests.translators.turns.faults import FAULTS, Request, lose_result, planted
from translators import InputError, Target
from translators.requests.pairing import continues_stored_history
from translators.turns import Link, Seen, find_link, outline_reply, outline_request

PROGRAMS_AT_ONCE = 50


def read_programs(path):
    programs, numbers = defaultdict(list), {}
    with lzma.open(path, "rt") as lines:
        for row in map(json.loads, lines):
            name = row["source"].rpartition("#")[0]
            # One recorder numbers its placeholders for ids and signatures from 1 in every program. Real ones differ.
            own = f"REDACTED{numbers.setdefault(name, len(numbers))}"
            request, response = (row[key].encode("latin-1") for key in ("request", "response"))
            # Binary frames have checksums.
            if not response.startswith(b"\0"):
                request, response = (each.replace(b"REDACTED", own.encode()) for each in (request, response))
            target = Target(row["dialect"], row["provider"], row["model"])
            with suppress(InputError):
                exchange = read_exchange(json.loads(request), target, urlsplit(row["url"]).path)
                programs[name].append(exchange.answered(response, row["status"]))
    return programs


def evidently_continues(earlier, later):
    """Judged without the code under test: it names a stored history, or it opens alike and the model has said more."""
    old, new = (each.turn.conversation.messages for each in (earlier, later))
    said = [sum(len(each.parts) for each in messages if each.role == "assistant") for messages in (old, new)]
    opens_alike = bool(old and new) and old[0].parts[0].model_dump(exclude={"opaque"}) == new[0].parts[0].model_dump(
        exclude={"opaque"}
    )
    return not earlier.answer.failed and (
        continues_stored_history(later.turn.body) or (opens_alike and said[1] > said[0])
    )


def measure_links(programs, links, log):
    counts = Counter()
    for name, exchanges in programs.items():
        for key, (earlier, later) in enumerate(pairwise(exchanges)):
            link, is_evident = links[name][key + 1], evidently_continues(earlier, later)
            outcome = "new" if link is None else link.kind if link.key == key else f"{link.kind} of an older one"
            counts["evident continuations" if is_evident else "other neighbours", outcome] += 1
            if is_evident != (outcome == "next") or outcome not in ("next", "new"):
                log(f"{outcome}, {'evident' if is_evident else 'other'}: {name}#{key + 1}")
    for (group, outcome), count in sorted(counts.items()):
        print(f"{group:<24}{outcome:<24}{count:>6}")


def measure_shuffled(programs, links, log):
    names, counts, shuffler = list(programs), Counter(), random.Random(1)
    # Neighbouring programs are the most alike, so they are the ones that run together.
    for start in range(0, len(names), PROGRAMS_AT_ONCE):
        order = [name for name in names[start : start + PROGRAMS_AT_ONCE] for _ in programs[name]]
        shuffler.shuffle(order)
        places = [(name, order[:at].count(name)) for at, name in enumerate(order)]
        exchanges = [programs[name][key] for name, key in places]
        for (name, key), link in zip(places, link_all(exchanges), strict=True):
            alone = links[name][key]
            if (link and (places[link.key], link.kind)) == (alone and ((name, alone.key), alone.kind)):
                outcome = "as when alone"
            elif link and link.kind == "retry":
                outcome = "retry of another program's equal request"
            elif link and alone and exchanges[link.key].answer.gist == programs[name][alone.key].answer.gist:
                outcome = "linked to another program's equal reply"
            else:
                outcome = "wrong"
                log(f"shuffled: {name}#{key} -> {link and places[link.key]}")
            counts[outcome] += 1
    print(f"{PROGRAMS_AT_ONCE} programs at once:", dict(counts))


def measure_findings(pairs, log):
    counts = Counter()
    for name, earlier, later in pairs:
        for finding in later.news_since(earlier).findings:
            counts[finding.severity, finding.code] += 1
            log(f"{finding.severity} {name} {finding.pointer} {finding.message}")
    print(f"Findings on {len(pairs)} linked pairs, as recorded:")
    for (severity, code), count in sorted(counts.items()):
        print(f"  {severity:<10}{code:<22}{count:>4}")


def is_blameless(code, earlier, later):
    """Whether the planted change is no fault in this pair, by the rules that the codes' meanings give."""
    old, new, reply = earlier.turn.target, later.turn.target, earlier.turn.reply
    has_switched = (old.dialect, old.provider, old.model) != (new.dialect, new.provider, new.model)
    if code == "cache-lost":
        return has_switched
    last = [call.name for call, _ in Request(later.turn.body, new).calls]
    is_stored = continues_stored_history(later.turn.body)
    if last != [call.name for call in reply.tool_calls] and not is_stored:
        return True
    if code == "call-id-changed":
        return has_switched or not reply.tool_calls[-1].provider_id
    if code.startswith("reasoning"):
        return has_switched
    return code != "call-unanswered" and any(
        each.code in ("schema-violation", "unknown-tool") for each in reply.findings
    )


def measure_faults(pairs, log):
    """Left out: pairs with a finding already, and changes to a malformed call, the app's own step or a new model."""
    print(f"{'Planted':<22}{'left out':>9}{'pairs':>7}{'dialects':>10}{'linked':>8}{'caught':>8}")
    clean = [(name, old, new) for name, old, new in pairs if not (old.answer.failed or new.news_since(old).findings)]
    for fault, code in FAULTS.items():
        dialects, blameless, linked, caught = [], 0, 0, 0
        for name, earlier, later in clean:
            if (body := planted(fault, later.turn)) is None:
                continue
            if is_blameless(code, earlier, later):
                blameless += 1
                continue
            spoiled = read_exchange(body, later.turn.target)
            dialects.append(later.turn.target.dialect)
            is_linked = link_all([earlier, spoiled])[1] == Link(0, "next")
            codes = [finding.code for finding in spoiled.news_since(earlier).findings]
            linked += is_linked
            caught += code in codes
            if not is_linked or codes != [code]:
                log(f"{fault.__name__}: linked {is_linked}, {codes}: {name}")
        print(f"{fault.__name__:<22}{blameless:>9}{len(dialects):>7}{len(set(dialects)):>10}{linked:>8}{caught:>8}")


def agent_turn(count, agent=0, *, skipped=0, size=4_700):
    messages = [{"role": "user", "content": "Read every file."}]
    for turn in range(skipped, count + 1):
        function = {"name": "read", "arguments": json.dumps({"path": f"{turn}.txt"})}
        call = {"id": f"call_{agent}_{turn}", "type": "function", "function": function}
        messages.append(reply := {"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": f"{turn} ".ljust(size, "x")})
    response = json.dumps({"choices": [{"message": reply, "finish_reason": "tool_calls"}]}).encode()
    return read_exchange({"model": "m", "messages": messages[:-2]}, Target("openai-chat")).answered(response)


def measure_time():
    def report(name, work):
        print(f"{name:<52}{least_seconds(work) * 1000:>8.2f} ms")

    for count in (200, 2_000):
        earlier, later, trimmed = agent_turn(count - 1), agent_turn(count), agent_turn(count, skipped=10)
        turn, spoiled = later.turn, read_exchange(planted(lose_result, later.turn), later.turn.target)
        print(f"{count} turns, {len(json.dumps(turn.body)) / 1e6:.1f} MB")
        report("  outline_request", partial(outline_request, turn.conversation, turn.target, turn.body))
        report("  outline_reply", partial(outline_reply, turn.reply, b"", turn.target))
        for name, each in (("", later), (", trimmed", trimmed), (", with a finding", spoiled)):
            report(f"  compare_turns{name}", partial(each.news_since, earlier))
    for agents in (1, 50):
        log = [agent_turn(at // agents, at % agents, size=10) for at in range(WINDOW + 1)]
        seen = [Seen(key, each.outline, each.answer) for key, each in enumerate(log[:-1])]
        report(f"find_link among {WINDOW} exchanges of {agents} agents", partial(find_link, log[-1].outline, seen))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus")
    parser.add_argument("--verbose", action="store_true", help="print each finding and each miss")
    options = parser.parse_args()
    log = print if options.verbose else lambda line: None
    print_machine()
    programs = read_programs(options.corpus)
    every = [each for exchanges in programs.values() for each in exchanges]
    sizes = [max(len(getattr(each, name).model_dump_json()) for each in every) for name in ("outline", "answer")]
    print(f"{len(every)} exchanges of {len(programs)} programs. Largest outline {sizes[0]} bytes, answer {sizes[1]}.")
    links = {name: link_all(exchanges) for name, exchanges in programs.items()}
    pairs = [
        (f"{name}#{key}", exchanges[link.key], exchanges[key])
        for name, exchanges in programs.items()
        for key, link in enumerate(links[name])
        if link
    ]
    measure_links(programs, links, log)
    measure_shuffled(programs, links, log)
    measure_findings(pairs, log)
    measure_faults(pairs, log)
    measure_time()


if __name__ == "__main__":
    main()
