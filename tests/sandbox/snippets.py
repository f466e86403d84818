"""Code as models write it. Blank lines separate snippets, and each assigns `result`."""

SNIPPETS = '''
import pandas as pd
import numpy as np
from datetime import datetime, timedelta
result = df.assign(day=[datetime.strptime(x, "%Y-%m-%d %H:%M:%S") + timedelta(days=1) for x in df["at"]])

df.columns = [c.upper() for c in df.columns]
df["AMOUNT"] += 1
df.loc[df.ID > 2, "AMOUNT"] *= 2
df.index.name = None
result = df

_tmp = df.merge(orders.head(2), on="id", how="left", indicator=True)
result = _tmp[_tmp._merge == "left_only"].drop(columns="_merge")

result = pd.DataFrame([row._asdict() for row in df.itertuples(index=False)])

try:
    int("x")
except ValueError as e:
    result = pd.DataFrame({"e": [type(e).__name__, e.__class__.__name__, "{:>5.1f}".format(2), f"{3:03d}"]})

from __future__ import annotations
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple, Optional
class Kind(Enum):
    A = 1
class Pair(NamedTuple):
    a: int
@dataclass
class Rule:
    limit: float
    seen: list = field(default_factory=list)
    def __call__(self, x: Optional[float]) -> bool:
        self._last = x
        return x > self.limit
class Child(Rule):
    count = 0
    def __init__(self):
        super().__init__(5)
        Child.count += 1
limit: float = 5
result = df[df["amount"].map(Child())].assign(k=Kind.A.value + Pair(1).a + Child.count)

def counter():
    n = 0
    def bump(value):
        nonlocal n
        n += 1
        match value:
            case str() if (size := len(value)) > 4:
                return size + n
            case _:
                return n
    return bump
result = df.assign(n=df["region"].map(counter()))

def above(frame, limit, **options):
    return frame.query("amount > @limit", **options)
floor = 8
result = pd.concat([above(df, 15, engine="python"), df.query("amount < @floor"), df.eval("amount = amount * 2")])

first, *rest = sorted(df["id"], reverse=True)
(a, b), c = d = (1, 2), 3
print(first, rest, sep="|")
df.info()
result = pd.DataFrame({"x": [first, *rest], "y": sum(v for v in (a, b, c))})

at = pd.to_datetime(df["at"], utc=True)
result = df.assign(
    paris=at.dt.tz_convert("Europe/Paris").dt.strftime("%d %b %H:%M"),
    kathmandu=at.dt.tz_convert("Asia/Kathmandu").dt.date,
    week=at.dt.isocalendar().week,
    month=at.dt.tz_localize(None).dt.to_period("M").astype(str),
    next=at + pd.offsets.MonthEnd(1) + pd.offsets.BDay(2),
    loose=pd.to_datetime(["1 Jan 2024", "2024/02/03", "March 4, 2024"] * 2, format="mixed"),
)

from zoneinfo import ZoneInfo
import datetime as dt
from dateutil.relativedelta import relativedelta
from dateutil import parser
moment = parser.parse("2024-03-31 01:30") + relativedelta(months=1)
result = pd.DataFrame({"t": [moment.replace(tzinfo=dt.UTC).astimezone(ZoneInfo("America/Sao_Paulo")).isoformat()]})

values = df["amount"].to_numpy()
print(values, values.mean(), values.std(), repr(values.clip(0, 5)), df.describe(), df.to_markdown(), df.to_csv())
result = df.assign(m=np.nanmedian(values), p=np.nanpercentile(values, 90), s=np.char.upper(np.array(["a"] * 6)))

import io, json, re, unicodedata, math, statistics, hashlib, itertools, functools, operator, collections
from decimal import Decimal, ROUND_HALF_UP
result = pd.read_csv(io.StringIO("a;b\\nNA;1,5\\né;2,5"), sep=";", decimal=",", keep_default_na=False)
result["c"] = [float(Decimal(str(x)).quantize(Decimal("1"), ROUND_HALF_UP)) for x in result["b"]]
result["d"] = result["a"].str.normalize("NFKD").str.encode("cp1252", "ignore").str.decode("ascii")
result["e"] = [hashlib.sha256(json.dumps(x).encode()).hexdigest() for x in result["a"]]

wide = df.pivot_table(index="region", columns="id", values="amount", aggfunc="sum", fill_value=0)
result = wide.stack().rename("amount").reset_index().melt(id_vars=["region", "id"])

timed = df.assign(at=pd.to_datetime(df["at"])).sort_values("at")
daily = timed.set_index("at")["amount"].resample("D").sum().rolling("2D").mean().ewm(span=2).mean().reset_index()
result = pd.merge_asof(timed, daily, on="at").assign(band=pd.cut(timed["id"], [0, 3, 9]).astype(str).to_numpy())

result = pd.crosstab(df["region"], df["id"] > 2).rename(columns=str).reset_index()
result = result.join(pd.get_dummies(result["region"])).join(pd.json_normalize([{"a": {"b": 1}}] * 3))

import warnings
warnings.filterwarnings("ignore")
def main():
    """Entry point."""
    assert hasattr(df, "amount") and getattr(df, "nope", None) is None and "orders" in globals()
    return df.groupby("region", dropna=False).apply(lambda g: g["amount"].sum()).reset_index(name="total")
if __name__ == "__main__":
    result = main()

wide = pd.concat([pd.concat([df] * 100)] * 200, ignore_index=True).convert_dtypes(dtype_backend="pyarrow")
result = wide.groupby("region", as_index=False).agg(a=("at", "max"), b=("amount", "sum"), c=("id", "std"))
result = result.merge(df.groupby("region", as_index=False)["at"].min()).sort_values("at")

import io
buffer = io.BytesIO()
df.to_csv(buffer, index=False)
result = pd.read_csv(io.BytesIO(buffer.getvalue()))

np.random.seed(3)
result = df.sample(frac=1).head(3).assign(x=np.random.default_rng(1).normal(size=3)).convert_dtypes()
'''.strip().split("\n\n")
