# The App's server. It runs no repository's code and never sees a model key.
FROM node:24-bookworm-slim AS bundle
WORKDIR /pdlc
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY rolldown.config.mjs ./
COPY scripts scripts
COPY src src
RUN npm run bundle

FROM node:24-bookworm-slim
WORKDIR /pdlc
COPY package.json ./
COPY --from=bundle /pdlc/dist dist
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
USER node
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
CMD ["node", "dist/app.js"]
