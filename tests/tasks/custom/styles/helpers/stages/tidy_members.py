def fix_names(frame):
    frame.rename(columns={"MemberNo": "member", "Plan": "plan", "Fee": "fee", "Joined": "joined"}, inplace=True)


def parse_fee(text):
    return text.str.replace("$", "").astype(float)


fix_names(df)
df["plan"] = df["plan"].str.upper()
df["fee"] = parse_fee(df["fee"])
df["joined"] = pd.to_datetime(df["joined"], dayfirst=True)
result = df
