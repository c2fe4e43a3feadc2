"""Random scenarios and claims, as text. They favour zeros, ties, strict bounds, and empty or disconnected sets."""

RELATIONS = ["<", "<=", "=", ">=", ">", "!="]
FRACTIONS = ["0", "1", "1/2", "1/2", "1/3", "2/3", "1/4", "3/4"]
DOMAINS = {"p": "probs", "f": "gambles", "A": "events", "x": "reals", "l": "likelihoods"}


class Claims:
    """`names` maps a kind (a key of DOMAINS, or "K" or "S") to the names in scope. With no `worlds`, none is named."""

    def __init__(self, random, worlds, names=None):
        self.random, self.worlds, self.names, self.count = random, worlds, names or {}, 0

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def leaf(self, kind, otherwise):
        names = self.names.get(kind)
        return self.random.choice(names) if names and self.random.random() < 0.8 else otherwise()

    def scenario(self):
        lines = ["worlds " + ", ".join(self.worlds)]
        for name in ("K1", "K2"):
            cells = self.cells() if self.random.random() < 0.4 else None
            over = f" over [{', '.join(cells)}]" if cells else ""
            statements = "; ".join(self.statement(cells) for _ in range(self.random.randint(0, 2)))
            lines.append(f"agent {name}{over} {{ {statements} }}")
        self.names["K"] = ["K1", "K2"]
        return "\n".join(lines) + "\n"

    def cells(self, whole=False):
        labels = [self.random.randint(0 if whole else -1, 1) for _ in self.worlds]
        labels[self.random.randrange(len(labels))] = 0
        cells = [[w for w, label in zip(self.worlds, labels, strict=True) if label == k] for k in (0, 1)]
        return ["{" + ", ".join(cell) + "}" for cell in cells if cell]

    def statement(self, cells):
        def event():
            return self.random.choice(cells) if cells else self.random.choice([*self.worlds, self.plain_event()])

        def bound():
            given = f" | {event()}" if self.random.random() < 0.25 else ""
            return f"P({event()}{given}) {self.pick(*RELATIONS[:5], '<=', '>=')} {self.pick(*FRACTIONS)}"

        return self.pick(
            bound, bound, bound, lambda: f"P({event()}) <= P({event()})", lambda: f"{bound()} or {bound()}"
        )

    def plain_event(self):
        if not self.worlds:
            return "omega"
        return "{" + ", ".join(self.random.sample(self.worlds, self.random.randint(1, len(self.worlds)))) + "}"

    def event(self, depth=1):
        if depth <= 0 or self.random.random() < 0.7:
            return self.leaf("A", self.plain_event)
        a, b = self.event(depth - 1), self.event(depth - 1)
        return self.pick(f"(not {a})", f"({a} and {b})", f"({a} or {b})")

    def plain_gamble(self):
        if not self.worlds:
            return "(1 * omega)"
        return "(" + ", ".join(str(self.random.randint(-2, 2)) for _ in self.worlds) + ")"

    def gamble(self, depth):
        if depth <= 0:
            return self.leaf("f", self.plain_gamble)
        inner = lambda: self.gamble(depth - 1)  # noqa: E731
        return self.pick(
            inner,
            lambda: f"({inner()} + {inner()})",
            lambda: f"({inner()} - {self.event()})",
            lambda: f"({self.number(0)} * {inner()})",
            lambda: f"({inner()} * {self.event()})",
            lambda: f"{self.pick('min', 'max')}([{inner()}, {inner()}])",
            lambda: f"abs({inner()})",
        )

    def likelihood(self):
        def plain():
            return (
                "(" + ", ".join(str(self.random.randint(0, 2)) for _ in self.worlds) + ")" if self.worlds else "omega"
            )

        return self.pick(self.event, lambda: self.leaf("l", plain))

    def plain_probability(self):
        if not self.worlds:
            return "uniform"
        counts = [self.random.randint(0, 2) for _ in self.worlds]
        counts[0] += not any(counts)
        return "prob(" + ", ".join(f"{count}/{sum(counts)}" for count in counts) + ")"

    def probability(self, depth):
        if depth <= 0:
            return self.leaf("p", self.plain_probability)
        inner = lambda: self.probability(depth - 1)  # noqa: E731
        return self.pick(
            inner,
            lambda: f"update({inner()}, {self.likelihood()})",
            lambda: f"average([{inner()}, {inner()}])",
            lambda: f"{self.pick('geometric_mean', 'multiplicative(uniform)')}([{inner()}, {inner()}])",
            lambda: f"normalize({self.gamble(0)})",
            lambda: f"normalize(min([{inner()}, {inner()}]))",
        )

    def credal(self, depth):
        if depth <= 0:
            return self.leaf("K", lambda: f"hull([{self.probability(0)}, {self.probability(0)}])")
        inner = lambda: self.credal(depth - 1)  # noqa: E731
        return self.pick(
            inner,
            lambda: f"{self.pick('hull', 'union', 'intersection', 'average')}([{inner()}, {inner()}])",
            lambda: f"{self.pick('hull', 'union', 'intersection')}([{inner()}, {self.probability(0)}])",
            lambda: f"update({inner()}, {self.likelihood()})",
            lambda: f"{{{self.probability(0)}, {self.probability(0)}}}",
            lambda: f"extension({inner()}, {self.algebra()})",
            lambda: f"(not {inner()})",
            lambda: self.bound("p", lambda name, body: f"{{{name} in {inner()} where {body}}}", 0),
            lambda: f"(if {self.comparison(0)} then {inner()} else {inner()})",
        )

    def algebra(self):
        return self.leaf("S", lambda: f"partition([{', '.join(self.cells()) if self.worlds else 'omega'}])")

    def gambles(self, depth):
        level = self.pick("0", "0", "1")
        if depth <= 0:
            return self.pick(
                lambda: f"{{{self.gamble(0)}, {self.gamble(0)}}}",
                lambda: f"{{{self.gamble(0)}}}",
                lambda: f"{{g in gambles where {self.plain_probability()}(g) {self.pick(*RELATIONS)} {level}}}",
                lambda: f"{{g in gambles where g {self.pick('>=', '>', '<')} 0}}",
            )
        inner = lambda: self.gambles(depth - 1)  # noqa: E731
        return self.pick(
            lambda: f"{self.pick('posi', 'posi', 'rays', 'span', '-')}({inner()})",
            lambda: f"({inner()} {self.pick('and', 'or', '+', '-')} {inner()})",
            lambda: f"(not {inner()})",
            lambda: f"hull([{inner()}, {inner()}])",
        )

    def asked(self):
        subject = self.pick(self.event, self.event, lambda: self.gamble(0))
        return f"{subject} | {self.event()}" if self.random.random() < 0.3 else subject

    def values(self, depth):
        return self.pick(
            *[lambda: f"{self.credal(depth)}({self.asked()})"] * 4,
            lambda: f"interval({self.number(0)}, {self.number(0)})",
            lambda: f"{{{self.number(0)}, {self.number(0)}}}",
            lambda: f"({self.number(0)} - {self.credal(0)}({self.event()}))",
        )

    def number(self, depth):
        if depth <= 0:
            plain = lambda: self.pick(*FRACTIONS, "-1", "2")  # noqa: E731
            return self.pick(lambda: self.leaf("x", plain), lambda: f"{self.probability(0)}({self.event()})")
        inner = lambda: self.number(depth - 1)  # noqa: E731
        return self.pick(
            lambda: f"{self.probability(depth - 1)}({self.asked()})",
            lambda: f"{self.probability(depth)}({self.asked()})",
            lambda: f"{self.pick('lower', 'upper')}({self.credal(depth - 1)}, {self.asked()})",
            lambda: f"({inner()} {self.pick('+', '-', '*', '/')} {inner()})",
            lambda: f"({inner()}) ^ {self.pick('2', '(1/2)', '(1/3)', '(-1)', '0')}",
            lambda: f"{self.pick('min', 'max')}([{inner()}, {inner()}])",
            lambda: f"(if {self.comparison(0)} then {inner()} else {inner()})",
        )

    def comparison(self, depth):
        right = self.pick(lambda: self.number(max(depth - 1, 0)), *FRACTIONS[:3])
        return f"{self.number(depth)} {self.pick(*RELATIONS)} {right}"

    def atom(self, depth):
        relation = lambda: self.pick("=", "subset")  # noqa: E731
        inner = max(depth - 1, 0)
        return self.pick(
            *[lambda: self.comparison(depth)] * 4,
            lambda: f"{self.values(inner)} {relation()} {self.values(0)}",
            lambda: f"{self.number(0)} in {self.values(inner)}",
            lambda: f"{self.credal(depth)} {relation()} {self.credal(inner)}",
            lambda: f"{self.probability(0)} in {self.credal(depth)}",
            lambda: f"{self.pick('empty', 'convex')}({self.credal(depth)})",
            lambda: f"{self.gamble(0)} in {self.gambles(depth)}",
            lambda: f"{self.gambles(inner)} {relation()} {self.gambles(inner)}",
            lambda: f"{self.gamble(inner)} {self.pick(*RELATIONS)} {self.gamble(0)}",
            lambda: f"{self.probability(depth)} = {self.probability(inner)}",
            lambda: f"{self.event()} {relation()} {self.event()}",
            lambda: f"{self.event()} in {self.algebra()}",
            lambda: f"defined({self.number(depth)})",
            lambda: f"{self.probability(0)} in extreme_points({self.credal(inner)})",
        )

    def bound(self, kind, wrap, depth):
        self.count += 1
        name, outer = f"{kind}_{self.count}", self.names
        self.names = outer | {kind: [*outer.get(kind, []), name, name]}
        body = self.claim(depth) if depth else self.comparison(0)
        self.names = outer
        return wrap(name, body)

    def quantified(self, depth):
        kind = self.pick("p", "p", "A", "A", "f", "x")
        domain = self.pick(DOMAINS[kind], lambda: self.credal(0)) if kind == "p" else DOMAINS[kind]
        return self.bound(
            kind, lambda name, body: f"({self.pick('forall', 'exists')} {name} in {domain}. {body})", depth
        )

    def claim(self, depth):
        if depth <= 1:
            return f"({self.atom(1)})"
        inner = lambda: self.claim(depth - 1)  # noqa: E731
        return self.pick(
            lambda: f"({self.atom(2)})",
            lambda: f"({inner()} {self.pick('and', 'or', 'implies', 'implies', 'iff')} {inner()})",
            lambda: f"(not {inner()})",
            lambda: self.quantified(depth - 1),
        )
