"""Generated tables: the same on every run, with a label that each column says a little about."""

#: How many values the columns have, in turn.
SIZES = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32, 50, 64, 100, 128, 200, 256, 500, 1000)


def column(kind, j, size):
    code = f"(hash(i, {j}) % {size} + CASE WHEN hash(i, {j}, 1) % 4 = 0 THEN k ELSE 0 END) % {size}"
    skewed = f"least({code}, hash(i, {j}, 2) % {size} + {size} // 2)"
    if kind == "enum":
        return f"CAST('v' || {skewed} AS ENUM({', '.join(repr(f'v{n}') for n in range(size))}))"
    return {
        "string": f"'v' || {skewed}",
        "integer": f"CAST({skewed} AS INTEGER)",
        "double": f"(hash(i, {j}) % 1000003 + hash(i, {j}, 1) % 999983) / 1e5 + k % 7 / 3",
        "text": "array_to_string(list_transform(range(5 + CAST(hash(i) % 20 AS INTEGER)), lambda n: "
        "'w' || CAST(floor(pow(20000, hash(i, n) % 9973 / 9973)) + k AS INTEGER)), ' ')",
    }[kind]


def generated(rows, kinds, classes=3, sizes=SIZES):
    """A SELECT with one column of each of `kinds`, then the label."""
    columns = [
        f"{column(kind, j, sizes[j % len(sizes)])} AS {'text' if kind == 'text' else f'c{j}'}"
        for j, kind in enumerate(kinds)
    ]
    source = f"(SELECT i, hash(i, 'label') % {classes} AS k FROM range({rows}) AS t(i))"
    return f"SELECT {', '.join(columns)}, 'class' || k AS label FROM {source}"
