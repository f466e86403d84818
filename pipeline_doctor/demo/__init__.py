"""The Streamlit web app: a client of the HTTP API and a reader of the results file."""
