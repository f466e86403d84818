MAX_MINUTES = 240


def clean(visits):
    # the turnstile sometimes sends a swipe twice
    visits.drop_duplicates(inplace=True)
    visits.dropna(subset=["minutes"], inplace=True)
    visits.fillna({"guests": 0}, inplace=True)
    visits["entered"] = pd.to_datetime(visits["entered"])
    return visits


def plausible(visits):
    ok = (visits["minutes"] >= 10) & (visits["minutes"] <= MAX_MINUTES)
    return visits[ok]


result = plausible(clean(df))
