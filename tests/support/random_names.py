# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Random name and URL rules, over so few labels that they collide."""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from random import Random

from .name_model import Rule, RuleList, Subject, judge
from .questions import why

UNICODE_OF = {"xn--tda": "ü"}
# "aa" ends in "a", which catches a match on part of a label.
LABELS = ("a", "aa", "xn--tda")
TOP_LEVEL = ("test", "example")
NAMES_BY_DEPTH = [
    [".".join((*labels, top)) for labels in product(LABELS, repeat=depth) for top in TOP_LEVEL]
    for depth in range(5)
]
NAMES = [name for names in NAMES_BY_DEPTH[1:] for name in names]
URL_HOSTS = ("a.test", "aa.test", "a.a.test", "xn--tda.test")
PATHS = ("/", "/p", "/p/", "/pp", "/pp/", "/p/p", "/p/p/", "/p/pp", "/p/p/p", "/p/p/p/", "/pp/p")
QUERIES = ("", "q=1", "q=11", "q=/p/")
URLS = [Subject(*parts) for parts in product(URL_HOSTS, PATHS, QUERIES)]
PLAIN_FORMS = (
    ("{}", "zone"),
    ("{}.", "zone"),
    ("*.{}", "zone"),
    (".{}", "zone"),
    ("={}", "exact"),
    ("0.0.0.0 {}", "exact"),
    ("address=/{}/#", "zone"),
    ('local-zone: "{}." always_nxdomain', "zone"),
)
ADBLOCK_FORMS = (("||{}^", "zone"), ("||{}^", "zone"), ("||*.{}^", "below"), ("|{}^", "exact"))
Maker = Callable[[Random], list[Rule]]


def any_name(random: Random) -> str:
    return random.choice(NAMES_BY_DEPTH[random.choice((1, 1, 2, 2, 3))])


def respell(random: Random, name: str) -> str:
    if random.random() < 0.3:
        name = ".".join(UNICODE_OF.get(label, label) for label in name.split("."))
    return name.upper() if random.random() < 0.2 else name


def respell_subject(random: Random, subject: Subject) -> str:
    host = respell(random, subject.host) + random.choice(("", "", "."))
    if not subject.path:
        return host
    path = subject.path.replace("p", random.choice(("p", "p", "P", "%70", "%2570")))
    path = random.choice(("", "", "/.", "/x/..", "/")) + path
    query = f"?{subject.query}" if subject.query else ""
    scheme, port = random.choice(("http", "https", "HTTP")), random.choice(("", "", ":8080"))
    return f"{scheme}://{host}{port}{path}{query}{random.choice(('', '', '#top'))}"


def plain(random: Random) -> list[Rule]:
    name, (form, reach) = any_name(random), random.choice(PLAIN_FORMS)
    return [Rule(form.format(respell(random, name)), Subject(name), reach)]


def adblock(random: Random) -> list[Rule]:
    name, (form, reach) = any_name(random), random.choice(ADBLOCK_FORMS)
    role = random.choice(("block", "block", "important", "exception"))
    decorated = {"block": "{}", "important": "{}$important", "exception": "@@{}"}[role]
    return [Rule(decorated.format(form.format(name)), Subject(name), reach, role)]


def cancelled(random: Random) -> list[Rule]:
    [rule] = adblock(random)
    text = rule.text + ("," if "$" in rule.text else "$") + "badfilter"
    return [rule, Rule(text, rule.subject, role="badfilter", cancels=rule.text)]


def narrowed(random: Random) -> list[Rule]:
    name = random.choice(NAMES_BY_DEPTH[random.choice((0, 1, 1, 2))])
    form, reach = random.choice(ADBLOCK_FORMS[:3])
    below = [other for other in NAMES if other.endswith(f".{name}")][:12]
    holes = tuple(random.sample(below, random.randint(1, 3)))
    text = f"{form.format(name)}$denyallow={'|'.join(holes)}"
    return [Rule(text, Subject(name), reach, denyallow=holes)]


def rpz(random: Random) -> list[Rule]:
    name = any_name(random)
    prefix, reach = random.choice((("", "exact"), ("*.", "below")))
    target, role = random.choice(((".", "block"), ("*.", "block"), ("rpz-passthru.", "passthru")))
    return [Rule(f"{prefix}{name} CNAME {target}", Subject(name), reach, role)]


def url(random: Random) -> list[Rule]:
    query = random.choice(("", "", "", *QUERIES))
    subject = Subject(random.choice(URL_HOSTS), random.choice(PATHS), query)
    return [Rule(respell_subject(random, subject), subject)]


def random_lists(random: Random, folder: Path, makers: Sequence[Maker]) -> list[RuleList]:
    actions = random.choices(("drop", "drop", "flag", "flag", "allow"), k=random.randint(1, 6))
    lists = []
    for number, action in enumerate(actions):
        size = random.randint(1, 3 if action == "allow" else 14)
        rules = [rule for maker in random.choices(makers, k=size) for rule in maker(random)]
        random.shuffle(rules)
        lists.append(RuleList(action, folder / f"{action}{number}", rules))
    return lists


def assert_why_matches_model(
    random: Random, lists: Sequence[RuleList], subjects: Sequence[Subject]
) -> None:
    queries = [respell_subject(random, subject) for subject in subjects]
    answers = why([item.write() for item in lists], queries)
    shown = "\n".join(f"{item.path.name}: {[rule.text for rule in item.rules]}" for item in lists)
    for subject, answer in zip(subjects, answers, strict=True):
        verdict, origins = judge(lists, subject)
        assert answer.verdict == verdict, f"{answer}\n{shown}"
        assert verdict == "pass" or answer.origin in origins, f"{answer}\n{shown}"
