stays = df.copy()
stays["admitted_at"] = pd.to_datetime(stays["admitted_at"])
stays["left_at"] = pd.to_datetime(stays["left_at"])
# rule: readmission
stays = stays.sort_values(["patient_key", "admitted_at"])
next_admission = stays.groupby("patient_key")["admitted_at"].shift(-1)
next_planned = stays.groupby("patient_key")["planned"].shift(-1)
days_away = (next_admission - stays["left_at"]).dt.total_seconds() / 86400
stays["readmitted"] = (days_away <= __WINDOW__) & (next_planned == 0)
# rule: discharge_month
local_time = stays["left_at"].dt.tz_localize("UTC").dt.tz_convert("__ZONE__")
stays["discharge_day"] = local_time.dt.tz_localize(None).dt.strftime("%Y-%m-%d")
# rule: age_bands
bands = pd.cut(stays["age"], bins=[0, 50, 65, 80, np.inf], labels=["under 50", "50-64", "65-79", "80+"], right=False)
stays["age_band"] = bands.astype("str")
result = stays
