"""The Streamlit front end. It shows what the backend computes."""
