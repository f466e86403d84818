def per_member(visits):
    visits["hours"] = visits["minutes"] / 60
    grouped = visits.groupby(["member", "club"])
    out = grouped.agg({"hours": "sum", "entered": "count", "guests": "sum"})
    out.reset_index(inplace=True)
    out.rename(columns={"entered": "visits"}, inplace=True)
    return out


usage = pd.merge(per_member(tidy_visits), tidy_members)
usage["fee_per_visit"] = usage["fee"] / usage["visits"]
usage.drop(columns=["fee"], inplace=True)
result = usage
