<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-sparsegui-project">
    <comment>sparsegui project</comment>
    <icon name="sparsegui"/>
    <glob pattern="*.sgproj"/>
  </mime-type>
  <mime-type type="application/x-sparsegui-dictionary">
    <comment>sparsegui dictionary</comment>
    <icon name="sparsegui"/>
    <glob pattern="*.sgdict"/>
  </mime-type>
  <mime-type type="application/x-sparsegui-model">
    <comment>sparsegui model</comment>
    <icon name="sparsegui"/>
    <glob pattern="*.sgmodel"/>
  </mime-type>
  <mime-type type="application/x-sparsegui-index">
    <comment>sparsegui index</comment>
    <icon name="sparsegui"/>
    <glob pattern="*.sgindex"/>
  </mime-type>
</mime-info>
