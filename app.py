"""The dashboard, for `streamlit run app.py`."""

import streamlit as st

from raterboard.dashboard.main import main
from raterboard.dashboard.server import MIDDLEWARE

app = st.App(main, middleware=MIDDLEWARE)

if __name__ == "__main__":  # Streamlit's AppTest runs this file as the page itself
    main()
