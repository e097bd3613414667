"""The dashboard, for `streamlit run app.py`."""

import streamlit as st

from raterboard.dashboard.main import main
from raterboard.dashboard.server import MIDDLEWARE, lifespan, open_office_or_exit

app = st.App(main, middleware=MIDDLEWARE, lifespan=lifespan)

if __name__ == "__main__":  # Streamlit's AppTest runs this file as the page itself
    main()
else:
    open_office_or_exit()
