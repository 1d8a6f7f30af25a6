region: us-west-2
clusters:
  demo:
    name: demo
    version: "1.36"
    existing: {}
    addons: {metrics-server: {}}
    helmReleases:
      shop: {chart: ./chart, values: {image: {tag: "2"}}}
