def summarise(usage, keys):
    out = usage.groupby(keys).agg(members=("member", "nunique"), hours=("hours", "mean"), visits=("visits", "sum"))
    out.reset_index(inplace=True)
    return out


regulars = df[df["visits"] > 1]
result = summarise(regulars, ["club", "plan"])
result.sort_values("club", inplace=True)
