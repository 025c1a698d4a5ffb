# From the project's root:
#   docker build -f deploy/Dockerfile -t bidwright .
#   docker build -f deploy/Dockerfile -t bidwright-training --target training .
FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY examples examples
COPY services services
COPY shared shared
RUN python -m venv /opt/bidwright && /opt/bidwright/bin/pip install --no-cache-dir -c constraints.txt '.[postgres]'

FROM build AS build-training
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN /opt/bidwright/bin/pip install --no-cache-dir -c constraints.txt --index-url "$TORCH_INDEX" torch \
 && /opt/bidwright/bin/pip install --no-cache-dir -c constraints.txt '.[postgres,train]'

FROM python:3.11-slim AS base
RUN useradd --uid 10001 --create-home bidwright
USER 10001
WORKDIR /home/bidwright
ENV PATH=/opt/bidwright/bin:$PATH
ENTRYPOINT ["bidwright"]

FROM base AS training
COPY --from=build-training /opt/bidwright /opt/bidwright
CMD ["--help"]

FROM base AS serving
COPY --from=build /opt/bidwright /opt/bidwright
EXPOSE 8000
CMD ["serve", "gateway", "--host", "0.0.0.0", "--port", "8000"]
