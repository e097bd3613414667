FROM python:3.12-slim

WORKDIR /app
COPY pyproject.toml README.md app.py ./
COPY .streamlit/config.toml .streamlit/
COPY raterboard raterboard
RUN pip install --no-cache-dir . && useradd --create-home raterboard

USER raterboard
EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8501/_stcore/health')"]
# A container has to listen on all its own interfaces. Publish the port on loopback only:
#   docker run --rm -p 127.0.0.1:8501:8501 raterboard
CMD ["streamlit", "run", "app.py", "--server.address", "0.0.0.0"]
