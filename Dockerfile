# One image for every service and for the CLI. It holds Node and the npm package, and nothing else of the checkout.
FROM node:24-bookworm AS build
WORKDIR /src
COPY . .
RUN npm pack && npm install --global --prefix /opt/signalbox ./signalbox-*.tgz

FROM node:24-bookworm-slim
COPY --from=build /opt/signalbox /opt/signalbox
# A new volume that is mounted here takes over the folder's owner.
RUN install -d -o 999 -g 999 -m 700 /var/lib/signalbox
ENV PATH=/opt/signalbox/bin:$PATH
# The user of PostgreSQL's image too, which can therefore read the key that `signalbox init` writes for it.
USER 999:999
ENTRYPOINT ["signalbox"]
CMD ["--help"]
