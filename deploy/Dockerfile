# Not built by the project's tests, which have no Docker engine: see docs/cluster.md for what has been checked.
# From the checkout's root: docker build --file deploy/Dockerfile --tag worldhold .
FROM debian:12 AS build
COPY . /src
RUN /src/scripts/run --version

FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends \
    ca-certificates curl libcctz2 libcurl4 libdeflate0 libfmt9 liblz4-1 libnats3.4 libpng16-16 libpq5 libprometheus-cpp-core1.0 \
    libsodium23 libspdlog1.10 libsqlite3-0 libssl3 libtomlplusplus3 libutf8proc2 libxxhash0 libzstd1 zlib1g \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --system worldhold && install -d -o worldhold /world
COPY --from=build /src/build/release/bin/worldhold /src/deploy/entry /usr/local/bin/
USER worldhold
VOLUME /world
WORKDIR /world
EXPOSE 7770/tcp 7770/udp
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:7770/healthz"]
ENTRYPOINT ["entry"]
