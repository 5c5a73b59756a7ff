<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-equant-project">
    <comment>Equant project</comment>
    <comment xml:lang="zh_CN">Equant 项目</comment>
    <icon name="equant"/>
    <glob pattern="*.equant"/>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <comment xml:lang="zh_CN">ONNX 模型</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
</mime-info>
