<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
  <context>
    <name>Core</name>
    <message>
      <source>%1 Mul operators were added beside activations that no scale passes through.</source>
      <translation>在缩放无法穿过的激活函数旁添加了 %1 个 Mul 算子。</translation>
    </message>
    <message>
      <source>%1 evaluation samples, which nothing was fitted to</source>
      <translation>%1 个未参与任何拟合的评估样本</translation>
    </message>
    <message>
      <source>%1 of %2 samples are blank, with one value throughout: %3.</source>
      <translation>%2 个样本中有 %1 个是空白的，所有值都相同：%3。</translation>
    </message>
    <message>
      <source>%1 of %2 weighted layers do not run as integer kernels: %3.</source>
      <translation>%2 个带权重层中有 %1 个未以整数内核运行：%3。</translation>
    </message>
    <message>
      <source>%1 of its output channels were duplicated, which narrows a weight range by a factor of %2.</source>
      <translation>复制了它的 %1 个输出通道，使权重范围缩小为原来的 1/%2。</translation>
    </message>
    <message>
      <source>%1 of the %2 evaluation samples are calibration samples too, so the figures are likely to flatter the model.</source>
      <translation>%2 个评估样本中有 %1 个同时也是校准样本，因此结果可能偏高。</translation>
    </message>
    <message>
      <source>%1 of the %2 layers have no counterpart in the quantized model, or lie in a body, so their errors are unmeasured.</source>
      <translation>%2 个层中有 %1 个在量化模型里没有对应的层，或位于子图中，因此其误差未测量。</translation>
    </message>
    <message>
      <source>%1 pairs were left alone, because a ReLU6 lies between their layers.</source>
      <translation>有 %1 个层对未作处理，因为两层之间有 ReLU6。</translation>
    </message>
    <message>
      <source>%1 samples</source>
      <translation>%1 个样本</translation>
    </message>
    <message>
      <source>%1 samples that calibration left unused</source>
      <translation>%1 个未用于校准的样本</translation>
    </message>
    <message>
      <source>%1 samples were asked for, but there are only %2. All were used.</source>
      <translation>要求使用 %1 个样本，但只有 %2 个，已全部使用。</translation>
    </message>
    <message>
      <source>%1 samples, some of which are calibration samples too</source>
      <translation>%1 个样本（其中一部分也是校准样本）</translation>
    </message>
    <message>
      <source>%1 tensors were smoothed, with strengths from %2 to %3. That added %4 operators.</source>
      <translation>已平滑 %1 个张量，强度从 %2 到 %3。为此增加了 %4 个算子。</translation>
    </message>
    <message>
      <source>%1 went from %2 to %3.</source>
      <translation>%1 从 %2 变为 %3。</translation>
    </message>
    <message>
      <source>%1 words lie beyond the model's most tokens, or give no token. They are not judged.</source>
      <translation>有 %1 个词超出了模型的词元上限，或没有对应的词元，因此不参与评判。</translation>
    </message>
    <message>
      <source>%1% of the answers stay</source>
      <translation>%1% 的答案保持不变</translation>
    </message>
    <message>
      <source>%1: not ready, since it is too inaccurate</source>
      <translation>%1：精度不足，尚不可用</translation>
    </message>
    <message>
      <source>%1: ready</source>
      <translation>%1：可以使用</translation>
    </message>
    <message>
      <source>%1: ready, as far as a simulation shows</source>
      <translation>%1：就模拟结果而言可以使用</translation>
    </message>
    <message>
      <source>%1: ready, as far as the calibration samples show</source>
      <translation>%1：就校准样本而言可以使用</translation>
    </message>
    <message>
      <source>%1: the accuracy is unmeasured</source>
      <translation>%1：精度未测量</translation>
    </message>
    <message>
      <source>%1: the goal is not met</source>
      <translation>%1：未达到要求</translation>
    </message>
    <message>
      <source>%1× faster</source>
      <translation>速度为原来的 %1 倍</translation>
    </message>
    <message>
      <source>%1× larger</source>
      <translation>体积为原来的 %1 倍</translation>
    </message>
    <message>
      <source>%1× slower</source>
      <translation>耗时为原来的 %1 倍</translation>
    </message>
    <message>
      <source>%1× smaller</source>
      <translation>体积缩小到 1/%1</translation>
    </message>
    <message>
      <source>'%1' cannot be %2.</source>
      <translation>“%1”不能为 %2。</translation>
    </message>
    <message>
      <source>'%1' has no effect in an edit of the kind '%2'.</source>
      <translation>“%1”在“%2”类型的编辑中不起作用。</translation>
    </message>
    <message>
      <source>'%1' has no effect on this command.</source>
      <translation>“%1”对此命令不起作用。</translation>
    </message>
    <message>
      <source>'%1' has no effect with the calibrator that is chosen.</source>
      <translation>“%1”对所选的校准器不起作用。</translation>
    </message>
    <message>
      <source>'%1' has no effect with the method that is chosen.</source>
      <translation>“%1”对所选的方法不起作用。</translation>
    </message>
    <message>
      <source>'%1' has no effect with this way of resizing.</source>
      <translation>在这种缩放方式下，“%1”不起作用。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since OpenVINO 2026 or later is not installed.</source>
      <translation>“%1”不起作用，因为没有安装 OpenVINO 2026 或更新的版本。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since a language model's weights are packed in one pass.</source>
      <translation>“%1”不起作用，因为语言模型的权重是一遍打包完成的。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since no data goes with it.</source>
      <translation>“%1”不起作用，因为没有与之对应的数据。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since nothing has 4 bits.</source>
      <translation>“%1”不起作用，因为没有任何部分是 4 位的。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since only 4-bit weights with float activations have blocks.</source>
      <translation>“%1”不起作用，因为只有 4 位权重配合浮点激活时才分块。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since only the calibration runs, and that always finishes.</source>
      <translation>“%1”不起作用，因为只运行校准，而校准总会完成。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since only the method 'ssd' uses it.</source>
      <translation>“%1”不起作用，因为只有“ssd”方法会用到它。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since other settings decide whether that step runs.</source>
      <translation>“%1”不起作用，因为该步骤是否运行由其他设置决定。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the activations stay in float.</source>
      <translation>“%1”不起作用，因为激活保持浮点。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the images are not cropped.</source>
      <translation>“%1”不起作用，因为图像未被裁剪。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the model gets no filter banks.</source>
      <translation>“%1”不起作用，因为模型不接收滤波器组特征。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the model is not judged as a detector.</source>
      <translation>“%1”不起作用，因为模型不是按检测器来评判的。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the model takes the pixels as whole numbers.</source>
      <translation>“%1”不起作用，因为模型以整数形式接收像素。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the model's task has no classes.</source>
      <translation>“%1”不起作用，因为模型的任务没有类别。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the ranges are taken at run time.</source>
      <translation>“%1”不起作用，因为范围是在运行时取得的。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the samples are not images.</source>
      <translation>“%1”不起作用，因为样本不是图像。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the samples are not recordings.</source>
      <translation>“%1”不起作用，因为样本不是录音。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the samples are not texts.</source>
      <translation>“%1”不起作用，因为样本不是文本。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the step '%2' does not run.</source>
      <translation>“%1”不起作用，因为步骤“%2”不运行。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since the weights stay in float.</source>
      <translation>“%1”不起作用，因为权重保持浮点。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since there is no data.</source>
      <translation>“%1”不起作用，因为没有数据。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since there is no evaluator.</source>
      <translation>“%1”不起作用，因为没有评估程序。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since these samples do not run step by step in that way.</source>
      <translation>“%1”不起作用，因为这些样本不以这种方式逐步运行。</translation>
    </message>
    <message>
      <source>'%1' has no effect, since this run makes no random choice.</source>
      <translation>“%1”不起作用，因为本次运行没有随机选择。</translation>
    </message>
    <message>
      <source>'%1' is %2, but a value like %3 belongs there.</source>
      <translation>“%1”的值是 %2，但此处应为形如 %3 的值。</translation>
    </message>
    <message>
      <source>'%1' must not be empty.</source>
      <translation>“%1”不能为空。</translation>
    </message>
    <message>
      <source>'any' may add a Min operator. It is the default with one weight scale for each tensor.</source>
      <translation>“any”可能会添加 Min 算子。每个张量只有一个权重缩放系数时，它是默认值。</translation>
    </message>
    <message>
      <source>'auto' reads it off the model.</source>
      <translation>“auto”表示从模型读取。</translation>
    </message>
    <message>
      <source>'biasBits' must be between 16 and 32.</source>
      <translation>“biasBits”必须在 16 到 32 之间。</translation>
    </message>
    <message>
      <source>'winogradBits' must be between 2 and 8.</source>
      <translation>“winogradBits”必须在 2 到 8 之间。</translation>
    </message>
    <message>
      <source>0 takes the model's.</source>
      <translation>0 表示采用模型的值。</translation>
    </message>
    <message>
      <source>8- or 16-bit activations on every operator that the NPU runs. For Qualcomm's converter, a float model and an encodings file; for ONNX Runtime's QNN provider, the format qdq.</source>
      <translation>NPU 运行的每个算子都使用 8 位或 16 位激活。对 Qualcomm 的转换器，输出浮点模型和编码文件；对 ONNX Runtime 的 QNN 提供程序，使用 qdq 格式。</translation>
    </message>
    <message>
      <source>8-bit ends</source>
      <translation>首尾层用 8 位</translation>
    </message>
    <message>
      <source>A %1 cannot be split.</source>
      <translation>%1 无法拆分。</translation>
    </message>
    <message>
      <source>A %1 tensor of shape %2 needs %3 bytes, but has %4.</source>
      <translation>形状为 %2 的 %1 张量需要 %3 字节，实际为 %4 字节。</translation>
    </message>
    <message>
      <source>A .raw file holds no shape, and the input '%1' leaves more than one size open: %2.</source>
      <translation>“.raw”文件不含形状，而输入“%1”有不止一个维度未确定：%2。</translation>
    </message>
    <message>
      <source>A Concat joins inputs of unlike size under one scale: one is %1 times as large as another.</source>
      <translation>一个 Concat 用同一个缩放系数拼接大小悬殊的输入：其中一个是另一个的 %1 倍。</translation>
    </message>
    <message>
      <source>A Mul beside an activation lets a scale get past it.</source>
      <translation>激活函数旁的 Mul 可以让缩放系数越过它。</translation>
    </message>
    <message>
      <source>A candidate must get below this share of the loss.</source>
      <translation>候选方案的损失必须低于当前损失的这个比例。</translation>
    </message>
    <message>
      <source>A few values are %1 times as large as the typical one, and take up the range.</source>
      <translation>少数值是典型值的 %1 倍，占据了整个范围。</translation>
    </message>
    <message>
      <source>A file with a name on each line, in the model's order; for CTC, its characters. By default, those in the model's metadata.</source>
      <translation>每行一个名称的文件，顺序与模型一致；对于 CTC 则是字符。默认使用模型元数据中的名称。</translation>
    </message>
    <message>
      <source>A float model and a table of scales for Tengine's quantizer, which makes every tensor symmetric int8. No layer can stay in float.</source>
      <translation>为 Tengine 的量化工具输出浮点模型和缩放系数表。该工具把每个张量变为对称 int8，任何层都不能保持浮点。</translation>
    </message>
    <message>
      <source>A float model and a table of scales for Tengine's quantizer, which makes every tensor uint8, with one scale for each. No layer can stay in float.</source>
      <translation>为 Tengine 的量化工具输出浮点模型和缩放系数表。该工具把每个张量变为 uint8，各用一个缩放系数，任何层都不能保持浮点。</translation>
    </message>
    <message>
      <source>A float model and a table of scales for ncnn2int8. Plain 3×3 convolutions get 6-bit weights, for ncnn's Winograd kernels.</source>
      <translation>一个浮点模型和一张供 ncnn2int8 使用的缩放表。普通 3×3 卷积使用 6 位权重，以配合 ncnn 的 Winograd 内核。</translation>
    </message>
    <message>
      <source>A folder is read in its commonest form, so samples of other forms were skipped, %1 in all: %2.</source>
      <translation>文件夹按其中最常见的形式读取，因此跳过了其他形式的样本，共 %1 个：%2。</translation>
    </message>
    <message>
      <source>A folder of images or arrays, one array file, or a list of files.</source>
      <translation>图像或数组文件夹、一个数组文件，或一个文件列表。</translation>
    </message>
    <message>
      <source>A generator can be read only once, so make a new one for each call.</source>
      <translation>生成器只能读取一次，请为每次调用新建一个。</translation>
    </message>
    <message>
      <source>A goal of accuracy needs samples, and none were given.</source>
      <translation>精度目标需要样本，但未提供任何样本。</translation>
    </message>
    <message>
      <source>A hundred or more varied samples are better.</source>
      <translation>最好提供一百个以上各不相同的样本。</translation>
    </message>
    <message>
      <source>A mask has to be a PNG, or an array of two axes, since other formats blur its class numbers.</source>
      <translation>掩码必须是 PNG 或两个轴的数组，因为其他格式会使类别编号变模糊。</translation>
    </message>
    <message>
      <source>A mask of '%1' was made for a photo of another size.</source>
      <translation>“%1”的一个掩码是为另一种尺寸的照片制作的。</translation>
    </message>
    <message>
      <source>A nearly dead filter would have overflowed its integer bias, so that filter's weight scale was widened.</source>
      <translation>一个几乎失效的滤波器会使其整数偏置溢出，因此放宽了该滤波器的权重缩放系数。</translation>
    </message>
    <message>
      <source>A part of the model is quantized already, and stays as it is.</source>
      <translation>模型的一部分已经量化，将保持不变。</translation>
    </message>
    <message>
      <source>A relative path starts at the list's folder, or else at the working directory.</source>
      <translation>相对路径从列表所在的文件夹算起，其次从工作目录算起。</translation>
    </message>
    <message>
      <source>A sample has the shape %1, but the input '%2' takes %3.</source>
      <translation>样本的形状为 %1，但输入“%2”需要 %3。</translation>
    </message>
    <message>
      <source>A temporary file cannot be written.</source>
      <translation>无法写入临时文件。</translation>
    </message>
    <message>
      <source>A text is longer than %1 while it is tokenized.</source>
      <translation>有文本在分词时长度超过了 %1。</translation>
    </message>
    <message>
      <source>About %4 samples would do, for instance as evaluation data.</source>
      <translation>大约需要 %4 个样本，例如作为评估数据提供。</translation>
    </message>
    <message>
      <source>Absorb bias</source>
      <translation>吸收偏置</translation>
    </message>
    <message>
      <source>Activation</source>
      <translation>激活函数</translation>
    </message>
    <message>
      <source>Activation scales</source>
      <translation>激活缩放系数</translation>
    </message>
    <message>
      <source>Activations</source>
      <translation>激活</translation>
    </message>
    <message>
      <source>Adam, or SGD with momentum.</source>
      <translation>Adam，或带动量的 SGD。</translation>
    </message>
    <message>
      <source>Add it to each sample.</source>
      <translation>请将它加入每个样本。</translation>
    </message>
    <message>
      <source>Add samples of the largest size that you will use.</source>
      <translation>请加入你会用到的最大尺寸的样本。</translation>
    </message>
    <message>
      <source>Add samples that do, if that branch matters to you.</source>
      <translation>如果该分支对你很重要，请添加会进入该分支的样本。</translation>
    </message>
    <message>
      <source>After its import, ONNX Runtime can no longer load the model: %1</source>
      <translation>导入之后，ONNX Runtime 无法再加载该模型：%1</translation>
    </message>
    <message>
      <source>All above line %1 was taken for a title.</source>
      <translation>第 %1 行以上的内容被视为标题。</translation>
    </message>
    <message>
      <source>All decoders</source>
      <translation>所有解码器</translation>
    </message>
    <message>
      <source>Allow a larger model.</source>
      <translation>请允许更大的模型。</translation>
    </message>
    <message>
      <source>Allow a slower model.</source>
      <translation>请允许更慢的模型。</translation>
    </message>
    <message>
      <source>Allow it more time with --evaluator-timeout.</source>
      <translation>请用 --evaluator-timeout 给它更多时间。</translation>
    </message>
    <message>
      <source>Allow more time for a better model.</source>
      <translation>给予更多时间可得到更好的模型。</translation>
    </message>
    <message>
      <source>Alone, with exact inputs, this layer keeps only %4 dB.</source>
      <translation>即使输入精确，该层单独也只保留 %4 dB。</translation>
    </message>
    <message>
      <source>Also quantizes a folder's two separate decoders, although it has the merged one that Optimum loads.</source>
      <translation>即使文件夹中已有 Optimum 加载的合并解码器，也量化两个单独的解码器。</translation>
    </message>
    <message>
      <source>An activation that runs inside a layer's kernel follows that layer.</source>
      <translation>在某层算子内部运行的激活函数跟随该层。</translation>
    </message>
    <message>
      <source>An object in '%1' has a box but no outline, while others have one.</source>
      <translation>“%1”中的一个物体只有框而没有轮廓，而其他物体有轮廓。</translation>
    </message>
    <message>
      <source>An output that is the next run's input, as in stateN=state. By default, those with conventional names.</source>
      <translation>作为下一次运行输入的输出，例如 stateN=state。默认使用具有常见名称的那些。</translation>
    </message>
    <message>
      <source>Applying the edit</source>
      <translation>正在应用编辑</translation>
    </message>
    <message>
      <source>Arrays go to the model as they are, unless they hold bytes for a float input.</source>
      <translation>数组会原样送入模型，除非它是供浮点输入使用的字节数据。</translation>
    </message>
    <message>
      <source>As a share of the float model's, such as 0.5. It gives the most accurate model within that.</source>
      <translation>以浮点模型耗时的比例表示，例如 0.5。将得到此范围内精度最高的模型。</translation>
    </message>
    <message>
      <source>Asymmetric int8 activations on every operator that the NPU runs, and weights for each channel.</source>
      <translation>NPU 运行的每个算子都使用非对称 int8 激活，权重逐通道量化。</translation>
    </message>
    <message>
      <source>At 8 bits the model would keep only %1 dB, so these layers stay in float: %2.</source>
      <translation>在 8 位下模型只能保留 %1 dB，因此这些层保持浮点：%2。</translation>
    </message>
    <message>
      <source>Attention</source>
      <translation>注意力</translation>
    </message>
    <message>
      <source>Audio as</source>
      <translation>音频形式</translation>
    </message>
    <message>
      <source>Audio window</source>
      <translation>音频窗函数</translation>
    </message>
    <message>
      <source>BLEU</source>
      <translation>BLEU</translation>
    </message>
    <message>
      <source>Balance rounding</source>
      <translation>平衡舍入</translation>
    </message>
    <message>
      <source>Batch %1 does not fit the model. %2</source>
      <translation>第 %1 批数据与模型不符。%2</translation>
    </message>
    <message>
      <source>Batch %1 has no array for the input '%2'.</source>
      <translation>第 %1 批数据没有输入“%2”的数组。</translation>
    </message>
    <message>
      <source>Batch size</source>
      <translation>批大小</translation>
    </message>
    <message>
      <source>Block</source>
      <translation>块</translation>
    </message>
    <message>
      <source>Block layers</source>
      <translation>每块层数</translation>
    </message>
    <message>
      <source>Both models always write the likeliest token, so these settings of %1 are not applied: %2.</source>
      <translation>两个模型总是输出最可能的词元，因此不应用 %1 中的这些设置：%2。</translation>
    </message>
    <message>
      <source>Both weights and activations are to stay in float.</source>
      <translation>权重和激活都被设为保持浮点。</translation>
    </message>
    <message>
      <source>Bounds the other side, where the shorter one gets the size. 0 sets no bound.</source>
      <translation>短边取给定尺寸时，限制另一边的长度。0 表示不限制。</translation>
    </message>
    <message>
      <source>CER</source>
      <translation>字错误率</translation>
    </message>
    <message>
      <source>Calibrate</source>
      <translation>校准</translation>
    </message>
    <message>
      <source>Calibrate the model first, or choose the moving average for it.</source>
      <translation>请先校准模型，或为它选择滑动平均。</translation>
    </message>
    <message>
      <source>Calibrator</source>
      <translation>校准器</translation>
    </message>
    <message>
      <source>Channel %1 is %2 times as large as the typical one, and takes up the range.</source>
      <translation>通道 %1 是典型通道的 %2 倍，占据了整个范围。</translation>
    </message>
    <message>
      <source>Channel order</source>
      <translation>通道顺序</translation>
    </message>
    <message>
      <source>Channel ratio</source>
      <translation>通道比例</translation>
    </message>
    <message>
      <source>Check how the samples were made, and use real inputs.</source>
      <translation>请检查样本的生成方式，并使用真实输入。</translation>
    </message>
    <message>
      <source>Check its driver and libraries, or run on the CPU.</source>
      <translation>请检查其驱动和库，或改在 CPU 上运行。</translation>
    </message>
    <message>
      <source>Check kpt_shape in the data.yaml.</source>
      <translation>请检查 data.yaml 中的 kpt_shape。</translation>
    </message>
    <message>
      <source>Check that it is the right file, or give a part of it.</source>
      <translation>请检查文件是否正确，或只提供其中一部分。</translation>
    </message>
    <message>
      <source>Check that it is the right file.</source>
      <translation>请确认文件是否正确。</translation>
    </message>
    <message>
      <source>Check that the folder exists, is writable and has room.</source>
      <translation>请确认文件夹存在、可写且空间充足。</translation>
    </message>
    <message>
      <source>Check that the samples have the range that the model expects.</source>
      <translation>请检查样本的数值范围是否符合模型的要求。</translation>
    </message>
    <message>
      <source>Check that the samples have the shapes and values that the model expects.</source>
      <translation>请确认样本的形状和数值符合模型的要求。</translation>
    </message>
    <message>
      <source>Check the direction, and that each source starts as the model expects, as in 'translate English to German: '.</source>
      <translation>请检查翻译方向，以及每条原文的开头是否符合模型的要求，例如“translate English to German: ”。</translation>
    </message>
    <message>
      <source>Check the model's input size.</source>
      <translation>请检查模型的输入尺寸。</translation>
    </message>
    <message>
      <source>Check the path and its permissions.</source>
      <translation>请检查路径及其权限。</translation>
    </message>
    <message>
      <source>Check the path.</source>
      <translation>请检查路径。</translation>
    </message>
    <message>
      <source>Check the permissions.</source>
      <translation>请检查权限。</translation>
    </message>
    <message>
      <source>Check the preprocessing (range, mean, channel order) and that the labels number the classes as the model does.</source>
      <translation>请检查预处理（范围、均值、通道顺序），并确认标签的类别编号与模型一致。</translation>
    </message>
    <message>
      <source>Check the preprocessing, the detector's layout, and that the labels' classes are the model's.</source>
      <translation>请检查预处理、检测器布局，以及标签的类别是否与模型一致。</translation>
    </message>
    <message>
      <source>Check the size of the samples, or save them as .npy, which holds its type and shape.</source>
      <translation>请检查样本的大小，或将其保存为含有类型和形状的 .npy 文件。</translation>
    </message>
    <message>
      <source>Check their permissions, and mend any link that leads nowhere.</source>
      <translation>请检查它们的权限，并修复失效的链接。</translation>
    </message>
    <message>
      <source>Checking kernels and latency</source>
      <translation>正在检查内核与延迟</translation>
    </message>
    <message>
      <source>Checkpoint</source>
      <translation>检查点</translation>
    </message>
    <message>
      <source>Choose 8 bits, or another format.</source>
      <translation>请选择 8 位，或其他格式。</translation>
    </message>
    <message>
      <source>Choose a folder of images or of arrays.</source>
      <translation>请选择一个包含图像或数组的文件夹。</translation>
    </message>
    <message>
      <source>Choose a learning rate below %4.</source>
      <translation>请选择低于 %4 的学习率。</translation>
    </message>
    <message>
      <source>Choose a new or an empty folder.</source>
      <translation>请选择新的或空的文件夹。</translation>
    </message>
    <message>
      <source>Choose a width for one of them, or use 'equant transform'.</source>
      <translation>请为其中之一选择位宽，或使用“equant transform”。</translation>
    </message>
    <message>
      <source>Choose another form with --audio, or give the model's features as .npz files.</source>
      <translation>请用 --audio 选择其他形式，或以 .npz 文件提供模型的特征。</translation>
    </message>
    <message>
      <source>Choose another layout with --decode, or describe this one in a .json file.</source>
      <translation>请用 --decode 选择其他布局，或在 .json 文件中描述此布局。</translation>
    </message>
    <message>
      <source>Choose another name for the output.</source>
      <translation>请为输出另选一个名称。</translation>
    </message>
    <message>
      <source>Choose another point of the frontier, or int8 activations for a model with fixed ranges.</source>
      <translation>请选择前沿上的另一个点；若要固定范围的模型，请选择 int8 激活。</translation>
    </message>
    <message>
      <source>Choose another target, or set EQUANT_OPENVINO=none to simulate this one.</source>
      <translation>请选择其他目标，或设置 EQUANT_OPENVINO=none 来模拟此目标。</translation>
    </message>
    <message>
      <source>Choose another task, or 'auto'.</source>
      <translation>请选择其他任务或“auto”。</translation>
    </message>
    <message>
      <source>Choose another width for this node.</source>
      <translation>请为此节点另选一种位宽。</translation>
    </message>
    <message>
      <source>Choose calibrator</source>
      <translation>选择校准器</translation>
    </message>
    <message>
      <source>Choose int8 activations for a model with fixed ranges.</source>
      <translation>若要固定范围的模型，请选择 int8 激活。</translation>
    </message>
    <message>
      <source>Choose int8 activations, or the target 'ort'.</source>
      <translation>请选择 int8 激活，或目标平台“ort”。</translation>
    </message>
    <message>
      <source>Choose one of %2, or give a .json rule file.</source>
      <translation>请从 %2 中选择，或提供一个 .json 规则文件。</translation>
    </message>
    <message>
      <source>Choose one of: %2.</source>
      <translation>请从以下各项中选择：%2。</translation>
    </message>
    <message>
      <source>Choose one of: %3.</source>
      <translation>请从以下各项中选择：%3。</translation>
    </message>
    <message>
      <source>Choose preprocessing for an image with %1 channels.</source>
      <translation>请选择适用于 %1 通道图像的预处理。</translation>
    </message>
    <message>
      <source>Choose the format 'qdq'.</source>
      <translation>请选择格式 'qdq'。</translation>
    </message>
    <message>
      <source>Choose the model</source>
      <translation>选择模型</translation>
    </message>
    <message>
      <source>Choose the target 'ort', which is right on every CPU too.</source>
      <translation>请选择目标平台“ort”，它同样在所有 CPU 上都正确。</translation>
    </message>
    <message>
      <source>Choose the target 'ort-u8', or 'ort-vnni' for CPUs with VNNI.</source>
      <translation>请选择目标平台“ort-u8”；对于支持 VNNI 的 CPU 可选择“ort-vnni”。</translation>
    </message>
    <message>
      <source>Class names</source>
      <translation>类别名称</translation>
    </message>
    <message>
      <source>Classes or transcripts in a table, a .npy file, COCO JSON, a data.yaml, or a folder of YOLO files, VOC files, masks or target images. A folder for each class needs none.</source>
      <translation>表格中的类别或转写文本、.npy 文件、COCO JSON、data.yaml，或包含 YOLO 文件、VOC 文件、掩码或目标图像的文件夹。每个类别一个文件夹时无需标签。</translation>
    </message>
    <message>
      <source>Classification</source>
      <translation>分类</translation>
    </message>
    <message>
      <source>Clean up channels</source>
      <translation>清理通道</translation>
    </message>
    <message>
      <source>Clip weights</source>
      <translation>截断权重</translation>
    </message>
    <message>
      <source>Close it, or remove the quotation mark.</source>
      <translation>请补全引号，或将其删除。</translation>
    </message>
    <message>
      <source>Collect them again for this one.</source>
      <translation>请为此模型重新收集。</translation>
    </message>
    <message>
      <source>Collecting statistics</source>
      <translation>正在收集统计量</translation>
    </message>
    <message>
      <source>Compare two models with the same inputs and outputs.</source>
      <translation>请比较输入和输出都相同的两个模型。</translation>
    </message>
    <message>
      <source>Comparing the layers</source>
      <translation>正在比较各层</translation>
    </message>
    <message>
      <source>Convert the exported model, not its source, and run pnnx with fp16=0.</source>
      <translation>请转换导出的模型而不是源模型，并用 fp16=0 运行 pnnx。</translation>
    </message>
    <message>
      <source>Convert them to JPEG or PNG, and mend any link that leads nowhere.</source>
      <translation>请将它们转换为 JPEG 或 PNG，并修复失效的链接。</translation>
    </message>
    <message>
      <source>Convert them to JPEG or PNG.</source>
      <translation>请将它们转换为 JPEG 或 PNG。</translation>
    </message>
    <message>
      <source>Copy it again, or make it anew.</source>
      <translation>请重新复制或重新生成。</translation>
    </message>
    <message>
      <source>Copy or download it again.</source>
      <translation>请重新复制或下载。</translation>
    </message>
    <message>
      <source>Copy or download that file again.</source>
      <translation>请重新复制或下载该文件。</translation>
    </message>
    <message>
      <source>Copy that file beside the model.</source>
      <translation>请将该文件复制到模型旁边。</translation>
    </message>
    <message>
      <source>Correct bias</source>
      <translation>校正偏置</translation>
    </message>
    <message>
      <source>Correct it there. In a path, write / or \\.</source>
      <translation>请在该处更正。路径中请写 / 或 \\。</translation>
    </message>
    <message>
      <source>Correct it there. Indent with spaces, not tabs.</source>
      <translation>请在该处改正。缩进请用空格，不要用制表符。</translation>
    </message>
    <message>
      <source>Correct it, or save it again.</source>
      <translation>请改正它，或重新保存。</translation>
    </message>
    <message>
      <source>Correct its 'path', or give the folder of the images.</source>
      <translation>请改正其中的“path”，或提供图像所在的文件夹。</translation>
    </message>
    <message>
      <source>Correct or remove it.</source>
      <translation>请改正或删除它。</translation>
    </message>
    <message>
      <source>Correct the labels, or leave them out to limit the disagreement with the float model.</source>
      <translation>请更正标签，或不提供标签，改为限制与浮点模型的不一致率。</translation>
    </message>
    <message>
      <source>Correct their names, or give the model's classes' names, in its order, with --class-names.</source>
      <translation>请更正这些名称，或用 --class-names 按模型的顺序给出类别名称。</translation>
    </message>
    <message>
      <source>Crop share</source>
      <translation>裁剪比例</translation>
    </message>
    <message>
      <source>Cross ReLU6</source>
      <translation>跨过 ReLU6</translation>
    </message>
    <message>
      <source>Data</source>
      <translation>数据</translation>
    </message>
    <message>
      <source>Delete it, or choose another path for the checkpoint.</source>
      <translation>请删除它，或为检查点另选路径。</translation>
    </message>
    <message>
      <source>Deploy it only on CPUs with VNNI or on ARM, or choose the target 'ort'.</source>
      <translation>请仅部署到支持 VNNI 的 CPU 或 ARM 上，或选择目标“ort”。</translation>
    </message>
    <message>
      <source>Detection</source>
      <translation>检测</translation>
    </message>
    <message>
      <source>Detector layout</source>
      <translation>检测器布局</translation>
    </message>
    <message>
      <source>Deviation</source>
      <translation>标准差</translation>
    </message>
    <message>
      <source>Did you mean %2?</source>
      <translation>是否想输入 %2？</translation>
    </message>
    <message>
      <source>Did you mean '%2'?</source>
      <translation>是否想输入“%2”？</translation>
    </message>
    <message>
      <source>Did you mean '%2'? Or give the names, in the model's order, with --class-names.</source>
      <translation>是否想写“%2”？也可以用 --class-names 按模型的顺序给出名称。</translation>
    </message>
    <message>
      <source>Difference</source>
      <translation>差异</translation>
    </message>
    <message>
      <source>Difference, 10 times as strong</source>
      <translation>差异（放大 10 倍）</translation>
    </message>
    <message>
      <source>Divide them by the photo's width and height.</source>
      <translation>请将它们除以照片的宽和高。</translation>
    </message>
    <message>
      <source>Download it again. A pointer of Git LFS holds no weights.</source>
      <translation>请重新下载。Git LFS 的指针文件不含权重。</translation>
    </message>
    <message>
      <source>Download the raw file that the page links to.</source>
      <translation>请下载该网页所链接的原始文件。</translation>
    </message>
    <message>
      <source>Drop rate</source>
      <translation>丢弃率</translation>
    </message>
    <message>
      <source>Duplicates outlier channels at half the weight.</source>
      <translation>复制离群通道，并将其权重减半。</translation>
    </message>
    <message>
      <source>ESP-DL, ESP32 and its C and S series</source>
      <translation>ESP-DL，ESP32 及其 C 系列和 S 系列</translation>
    </message>
    <message>
      <source>ESP-DL, ESP32-P4</source>
      <translation>ESP-DL，ESP32-P4</translation>
    </message>
    <message>
      <source>Effort</source>
      <translation>力度</translation>
    </message>
    <message>
      <source>Embedding</source>
      <translation>嵌入</translation>
    </message>
    <message>
      <source>Encoder</source>
      <translation>编码器</translation>
    </message>
    <message>
      <source>Entry %1 of '%2' has no valid '%3'.</source>
      <translation>“%2”的第 %1 项没有有效的“%3”。</translation>
    </message>
    <message>
      <source>Epochs</source>
      <translation>训练轮数</translation>
    </message>
    <message>
      <source>Equalize</source>
      <translation>均衡</translation>
    </message>
    <message>
      <source>Equalize the channels</source>
      <translation>均衡各通道</translation>
    </message>
    <message>
      <source>Equant cannot build a model of the type '%1' from its checkpoint.</source>
      <translation>Equant 无法从检查点构建“%1”类型的模型。</translation>
    </message>
    <message>
      <source>Equant cannot exchange the tensor '%1' with OpenVINO, by its type.</source>
      <translation>由于类型的原因，Equant 无法与 OpenVINO 交换张量“%1”。</translation>
    </message>
    <message>
      <source>Equant cannot follow its setting '%1', which is %2.</source>
      <translation>Equant 无法遵循其中的设置“%1”，其值为 %2。</translation>
    </message>
    <message>
      <source>Equant needs a model that runs on ONNX Runtime's CPU provider.</source>
      <translation>Equant 需要能在 ONNX Runtime 的 CPU 执行提供程序上运行的模型。</translation>
    </message>
    <message>
      <source>Evaluator</source>
      <translation>评估程序</translation>
    </message>
    <message>
      <source>Evaluator's time limit</source>
      <translation>评估程序的时限</translation>
    </message>
    <message>
      <source>Every figure comes from running the exported file in ONNX Runtime.</source>
      <translation>所有数值都来自在 ONNX Runtime 中运行导出的文件。</translation>
    </message>
    <message>
      <source>Export it for inference, with dropout turned off.</source>
      <translation>请以推理模式导出，并关闭 dropout。</translation>
    </message>
    <message>
      <source>Export it in float32.</source>
      <translation>请以 float32 导出。</translation>
    </message>
    <message>
      <source>Export it with its scores as an output, or use learned rounding.</source>
      <translation>请在导出时将分数作为输出，或改用学习舍入。</translation>
    </message>
    <message>
      <source>Export it with its weights as external data.</source>
      <translation>请在导出时把权重存为外部数据。</translation>
    </message>
    <message>
      <source>Export it with opset 13 or later, and please report this as a fault in Equant.</source>
      <translation>请使用 opset 13 或更高版本导出，并将此问题作为 Equant 的缺陷报告。</translation>
    </message>
    <message>
      <source>Export it with opset 13 or later.</source>
      <translation>请以 13 或更高的算子集导出。</translation>
    </message>
    <message>
      <source>Export or download it again.</source>
      <translation>请重新导出或下载。</translation>
    </message>
    <message>
      <source>Export the labels as Pascal VOC, COCO or YOLO.</source>
      <translation>请将标签导出为 Pascal VOC、COCO 或 YOLO 格式。</translation>
    </message>
    <message>
      <source>Export the masks as PNG.</source>
      <translation>请将掩码导出为 PNG。</translation>
    </message>
    <message>
      <source>Export the model again with opset %2.</source>
      <translation>请使用 opset %2 重新导出模型。</translation>
    </message>
    <message>
      <source>Export the model again.</source>
      <translation>请重新导出模型。</translation>
    </message>
    <message>
      <source>Export the model from a checkpoint in which training had not diverged.</source>
      <translation>请从训练尚未发散的检查点导出模型。</translation>
    </message>
    <message>
      <source>Export the model to ONNX first.</source>
      <translation>请先将模型导出为 ONNX。</translation>
    </message>
    <message>
      <source>Export the model with an older opset, or choose another target.</source>
      <translation>请使用较旧的 opset 导出模型，或另选目标。</translation>
    </message>
    <message>
      <source>Export the model with constant folding.</source>
      <translation>请在导出模型时启用常量折叠。</translation>
    </message>
    <message>
      <source>Export the model with dense weights.</source>
      <translation>请以稠密权重导出模型。</translation>
    </message>
    <message>
      <source>Export the model with its conditions fixed or combined.</source>
      <translation>请固定或合并这些条件后再导出模型。</translation>
    </message>
    <message>
      <source>Export the model with the branch fixed or the loop unrolled, or choose another target.</source>
      <translation>请在固定分支或展开循环后导出模型，或另选目标。</translation>
    </message>
    <message>
      <source>Export the model without functions.</source>
      <translation>请导出不含函数的模型。</translation>
    </message>
    <message>
      <source>Export the model without them, or run that part of it elsewhere.</source>
      <translation>请导出不含这些算子的模型，或在别处运行这一部分。</translation>
    </message>
    <message>
      <source>Export this model with Optimum first.</source>
      <translation>请先用 Optimum 导出此模型。</translation>
    </message>
    <message>
      <source>Figures are simulated, with ties rounded to even. Exports were checked against the rules, and not run on a device.</source>
      <translation>数值为模拟结果，中间值向偶数舍入。导出文件只按规则检查过，未在设备上运行。</translation>
    </message>
    <message>
      <source>Figures are simulated. Exports for this target were converted and run with the real MNN.</source>
      <translation>数值为模拟结果。此目标的导出文件已用真实的 MNN 转换并运行过。</translation>
    </message>
    <message>
      <source>Figures are simulated. Exports for this target were converted with pnnx and ncnn2int8, and run on the real ncnn.</source>
      <translation>数据为模拟所得。此目标的导出已用 pnnx 和 ncnn2int8 转换，并在真实的 ncnn 上运行过。</translation>
    </message>
    <message>
      <source>Figures are simulated. Exports for this target were run on RKNN's simulator, and not on a device.</source>
      <translation>数据为模拟所得。此目标的导出已在 RKNN 的模拟器上运行过，但未在设备上运行。</translation>
    </message>
    <message>
      <source>Figures are simulated. Exports in the format qdq were run on the emulator of ONNX Runtime's QNN provider, and not on a device.</source>
      <translation>数据为模拟所得。qdq 格式的导出已在 ONNX Runtime 的 QNN 提供程序的仿真器上运行过，但未在设备上运行。</translation>
    </message>
    <message>
      <source>Figures are simulated. Exports were checked against ESP-DL's rules, and not run on a device.</source>
      <translation>数据为模拟所得。导出已按 ESP-DL 的规则检查，但未在设备上运行。</translation>
    </message>
    <message>
      <source>Figures are simulated. Exports were checked against TensorRT's rules, and not run on TensorRT.</source>
      <translation>数值为模拟结果。导出文件只按 TensorRT 的规则检查过，未在 TensorRT 上运行。</translation>
    </message>
    <message>
      <source>Figures are simulated. The table was checked against the source of Tengine's reader, and not run on Tengine.</source>
      <translation>数据为模拟所得。该表已对照 Tengine 读取程序的源代码检查，但未在 Tengine 上运行。</translation>
    </message>
    <message>
      <source>Files of statistics that were collected earlier. They are merged.</source>
      <translation>先前收集的统计数据文件，它们会被合并。</translation>
    </message>
    <message>
      <source>First</source>
      <translation>第一个</translation>
    </message>
    <message>
      <source>First give both layers of each pair the same largest weight.</source>
      <translation>先让每对中的两层具有相同的最大权重。</translation>
    </message>
    <message>
      <source>Fit the range to all values</source>
      <translation>使范围覆盖所有值</translation>
    </message>
    <message>
      <source>Fit the range to the common values</source>
      <translation>使范围贴合常见值</translation>
    </message>
    <message>
      <source>Fitting the final scales to all samples</source>
      <translation>正在用全部样本拟合最终缩放系数</translation>
    </message>
    <message>
      <source>Float</source>
      <translation>浮点</translation>
    </message>
    <message>
      <source>Float's reply</source>
      <translation>浮点模型的回复</translation>
    </message>
    <message>
      <source>Folders and links that cannot be read were skipped, %1 in all: %2.</source>
      <translation>已跳过无法读取的文件夹和链接，共 %1 个：%2。</translation>
    </message>
    <message>
      <source>For '%1', these operators stay in float: %2.</source>
      <translation>对于“%1”，这些算子保持浮点：%2。</translation>
    </message>
    <message>
      <source>For Kaldi's filter banks. 'auto' takes that of the model's files, or else povey.</source>
      <translation>用于 Kaldi 滤波器组。“auto”取模型文件中的设置，否则取 povey。</translation>
    </message>
    <message>
      <source>For a model that gives only classes, limit the drop instead.</source>
      <translation>对于只输出类别的模型，请改为限制精度下降。</translation>
    </message>
    <message>
      <source>For a streaming model: how many audio samples one run gets. 0 takes the model's.</source>
      <translation>用于流式模型：每次运行得到多少个音频采样点。0 表示使用模型自身的值。</translation>
    </message>
    <message>
      <source>For cropping and padding, where the model leaves the size open.</source>
      <translation>模型未固定尺寸时，用于裁剪和填充。</translation>
    </message>
    <message>
      <source>For each block. 0 chooses by the model's cost.</source>
      <translation>每个块的次数。0 表示按模型的计算量选择。</translation>
    </message>
    <message>
      <source>For every random choice.</source>
      <translation>用于所有随机选择。</translation>
    </message>
    <message>
      <source>For that multiple, for padded sides, and for where a crop starts.</source>
      <translation>用于该倍数、填充后的边长以及裁剪的起点。</translation>
    </message>
    <message>
      <source>For the calibrator of that name.</source>
      <translation>用于同名的校准器。</translation>
    </message>
    <message>
      <source>For the search. 0 takes 6 to 200, by the model's cost.</source>
      <translation>用于搜索。0 表示按模型的开销取 6 到 200 个。</translation>
    </message>
    <message>
      <source>Format</source>
      <translation>格式</translation>
    </message>
    <message>
      <source>Frame overlap</source>
      <translation>帧重叠</translation>
    </message>
    <message>
      <source>Frame size</source>
      <translation>帧长</translation>
    </message>
    <message>
      <source>From 32 samples on, some are kept back for the verdict. Or give evaluation data.</source>
      <translation>样本达到 32 个时，会留出一部分专用于最终判定。也可以提供评估数据。</translation>
    </message>
    <message>
      <source>From line %1 on, the first column was read as the source, and the second as the target.</source>
      <translation>从第 %1 行起，第一列被读作原文，第二列被读作目标文本。</translation>
    </message>
    <message>
      <source>Give --audio fbank for Kaldi's filter banks, or --audio fbank-mean for those less each band's mean, as speaker models take them. Or give the features as .npz files.</source>
      <translation>Kaldi 滤波器组请用 --audio fbank；说话人模型所需的各频带去均值特征请用 --audio fbank-mean。也可以用 .npz 文件给出特征。</translation>
    </message>
    <message>
      <source>Give --frame-size, and a smaller --frame-overlap.</source>
      <translation>请指定 --frame-size 和一个更小的 --frame-overlap。</translation>
    </message>
    <message>
      <source>Give .npz files with one array for each input, or data for each input.</source>
      <translation>请提供每个输入各含一个数组的 .npz 文件，或分别为每个输入提供数据。</translation>
    </message>
    <message>
      <source>Give a class on every line, or on none.</source>
      <translation>请在每一行都给出类别，或者都不给。</translation>
    </message>
    <message>
      <source>Give a class with every sample, or with none.</source>
      <translation>请为每个样本都给出类别，或者都不给。</translation>
    </message>
    <message>
      <source>Give a file with images, categories and annotations, such as instances_val2017.json.</source>
      <translation>请提供包含 images、categories 和 annotations 的文件，例如 instances_val2017.json。</translation>
    </message>
    <message>
      <source>Give a folder of images, of audio, of .npz, .npy or .raw files or of test_data_set folders, one array file, a file of texts, or a .txt list of files.</source>
      <translation>请提供包含图像、音频、.npz、.npy、.raw 文件或 test_data_set 文件夹的文件夹，或者一个数组文件、一个文本文件、一个 .txt 文件列表。</translation>
    </message>
    <message>
      <source>Give a name without .onnx, or give the model's own .onnx file.</source>
      <translation>请提供不带 .onnx 的名称，或直接提供模型的 .onnx 文件。</translation>
    </message>
    <message>
      <source>Give a row of file name and label for each sample.</source>
      <translation>请为每个样本提供一行文件名和标签。</translation>
    </message>
    <message>
      <source>Give at least 32 samples.</source>
      <translation>请至少提供 32 个样本。</translation>
    </message>
    <message>
      <source>Give both for the same range. The pixels are divided by the deviation, not multiplied.</source>
      <translation>请按同一取值范围给出两者。像素是除以标准差，而不是乘以它。</translation>
    </message>
    <message>
      <source>Give class numbers, or a table that names every class.</source>
      <translation>请提供类别编号，或一张列出所有类别的表。</translation>
    </message>
    <message>
      <source>Give data for each of these inputs, and for no other: %2.</source>
      <translation>请为以下每个输入提供数据，且仅限这些输入：%2。</translation>
    </message>
    <message>
      <source>Give data for this model's task, or the texts alone.</source>
      <translation>请提供适合此模型任务的数据，或只提供文本。</translation>
    </message>
    <message>
      <source>Give data, or --timing-shape.</source>
      <translation>请提供数据或 --timing-shape。</translation>
    </message>
    <message>
      <source>Give each a name of its own.</source>
      <translation>请给每个输出单独命名。</translation>
    </message>
    <message>
      <source>Give each message a 'role' and a 'content'.</source>
      <translation>请为每条消息提供“role”和“content”。</translation>
    </message>
    <message>
      <source>Give each object an outline, or judge the boxes with --task detection.</source>
      <translation>请为每个物体提供轮廓，或用 --task detection 评判框。</translation>
    </message>
    <message>
      <source>Give each photo its own mask, neither cropped nor turned.</source>
      <translation>请为每张照片提供各自的掩码，不要裁剪或旋转。</translation>
    </message>
    <message>
      <source>Give each sample a label file of its own name.</source>
      <translation>请为每个样本提供同名的标签文件。</translation>
    </message>
    <message>
      <source>Give every axis, and change only those that the model leaves open.</source>
      <translation>请给出每个轴，且只更改模型未固定的轴。</translation>
    </message>
    <message>
      <source>Give every input the same number of samples.</source>
      <translation>请为每个输入提供相同数量的样本。</translation>
    </message>
    <message>
      <source>Give every job the same preprocessing options.</source>
      <translation>请为每个作业使用相同的预处理选项。</translation>
    </message>
    <message>
      <source>Give its characters, one on each line or as a vocab.json, with --class-names.</source>
      <translation>请用 --class-names 提供它的字符，每行一个，或使用 vocab.json。</translation>
    </message>
    <message>
      <source>Give labels for that task, or none.</source>
      <translation>请提供该任务的标签，或不提供标签。</translation>
    </message>
    <message>
      <source>Give labels for the calibration samples too.</source>
      <translation>请也为校准样本提供标签。</translation>
    </message>
    <message>
      <source>Give labels to see what is really lost.</source>
      <translation>请提供标签，以了解实际损失了多少。</translation>
    </message>
    <message>
      <source>Give labels, or state the goal as a signal-to-noise ratio with --min-snr.</source>
      <translation>请提供标签，或用 --min-snr 以信噪比给出目标。</translation>
    </message>
    <message>
      <source>Give more samples, or choose a learning rate below %2.</source>
      <translation>请提供更多样本，或选择低于 %2 的学习率。</translation>
    </message>
    <message>
      <source>Give more samples, or state the accuracy that you need as a goal.</source>
      <translation>请提供更多样本，或将所需精度设为要求。</translation>
    </message>
    <message>
      <source>Give more samples.</source>
      <translation>请提供更多样本。</translation>
    </message>
    <message>
      <source>Give one for all, or for none.</source>
      <translation>请全部提供，或全部不提供。</translation>
    </message>
    <message>
      <source>Give one label for each sample.</source>
      <translation>请为每个样本提供一个标签。</translation>
    </message>
    <message>
      <source>Give one line for each text, or a table with 'source' and 'target'.</source>
      <translation>请每条文本写一行，或提供带有“source”和“target”的表格。</translation>
    </message>
    <message>
      <source>Give one name on each line, or a list under 'names'.</source>
      <translation>请每行写一个名称，或在“names”下给出列表。</translation>
    </message>
    <message>
      <source>Give one table of labels for all of it.</source>
      <translation>请为全部数据提供一张标签表。</translation>
    </message>
    <message>
      <source>Give one tag for each word.</source>
      <translation>请为每个词提供一个标记。</translation>
    </message>
    <message>
      <source>Give photos, from which it follows, or an array of that name.</source>
      <translation>请提供照片（可由此推出），或提供同名的数组。</translation>
    </message>
    <message>
      <source>Give samples in which the model finds something.</source>
      <translation>请提供模型能检测到目标的样本。</translation>
    </message>
    <message>
      <source>Give samples to which the model responds.</source>
      <translation>请提供能让模型产生响应的样本。</translation>
    </message>
    <message>
      <source>Give some, and run again.</source>
      <translation>请提供样本后重新运行。</translation>
    </message>
    <message>
      <source>Give targets of the output's shape.</source>
      <translation>请提供与输出形状相同的目标。</translation>
    </message>
    <message>
      <source>Give that column the heading 'label'.</source>
      <translation>请将该列的标题设为“label”。</translation>
    </message>
    <message>
      <source>Give that column the heading 'text'.</source>
      <translation>请把该列的标题设为“text”。</translation>
    </message>
    <message>
      <source>Give the .onnx file itself.</source>
      <translation>请直接提供 .onnx 文件。</translation>
    </message>
    <message>
      <source>Give the COCO file that belongs to these photos.</source>
      <translation>请提供属于这些照片的 COCO 文件。</translation>
    </message>
    <message>
      <source>Give the arrays in the order of the inputs, or under their names: %3.</source>
      <translation>请按输入的顺序给出数组，或使用输入的名称：%3。</translation>
    </message>
    <message>
      <source>Give the checkpoint of a model that generates text, with all its shards.</source>
      <translation>请提供文本生成模型的检查点，并包含其所有分片。</translation>
    </message>
    <message>
      <source>Give the config.json that belongs to these weights.</source>
      <translation>请提供与这些权重对应的 config.json。</translation>
    </message>
    <message>
      <source>Give the file that pnnx has written for ncnn, not its own .pnnx.param.</source>
      <translation>请给出 pnnx 为 ncnn 写出的文件，而不是它自己的 .pnnx.param。</translation>
    </message>
    <message>
      <source>Give the folder of the label files instead.</source>
      <translation>请改为提供标签文件所在的文件夹。</translation>
    </message>
    <message>
      <source>Give the folder of the masks or of the target images.</source>
      <translation>请提供掩码或目标图像所在的文件夹。</translation>
    </message>
    <message>
      <source>Give the folder of these samples' labels. A label file has its sample's name, with another ending.</source>
      <translation>请提供这些样本的标签文件夹。标签文件与样本同名，只是扩展名不同。</translation>
    </message>
    <message>
      <source>Give the folder that holds the samples.</source>
      <translation>请指定存放样本的文件夹。</translation>
    </message>
    <message>
      <source>Give the labels that belong to this model, or its classes' names with --class-names.</source>
      <translation>请提供属于此模型的标签，或用 --class-names 给出它的类别名称。</translation>
    </message>
    <message>
      <source>Give the labels that belong to this model.</source>
      <translation>请提供属于此模型的标签。</translation>
    </message>
    <message>
      <source>Give the labels that belong to this model. For a detector, describe its layout with --decode.</source>
      <translation>请提供属于此模型的标签。对于检测器，请用 --decode 描述其布局。</translation>
    </message>
    <message>
      <source>Give the model's class names, in its order, with --class-names.</source>
      <translation>请用 --class-names 按模型的顺序给出类别名称。</translation>
    </message>
    <message>
      <source>Give the model's own tokenizer.</source>
      <translation>请提供模型自己的分词器。</translation>
    </message>
    <message>
      <source>Give the model's tokenizer with --tokenizer.</source>
      <translation>请用 --tokenizer 提供模型的分词器。</translation>
    </message>
    <message>
      <source>Give the one that the model was trained with, as in --preprocess %2, or its own --mean and --std. With enough labels, Equant finds it.</source>
      <translation>请给出模型训练时所用的预设，例如 --preprocess %2，或它自己的 --mean 和 --std。标签足够多时，Equant 能自行找到。</translation>
    </message>
    <message>
      <source>Give the photos as they were labelled, neither cropped nor turned.</source>
      <translation>请提供标注时的原始照片，不要裁剪或旋转。</translation>
    </message>
    <message>
      <source>Give the samples as .npy or .npz arrays.</source>
      <translation>请以 .npy 或 .npz 数组提供样本。</translation>
    </message>
    <message>
      <source>Give the table that was exported with this model.</source>
      <translation>请给出与此模型一同导出的表。</translation>
    </message>
    <message>
      <source>Give the tokenizer.json that belongs to the model.</source>
      <translation>请提供属于此模型的 tokenizer.json。</translation>
    </message>
    <message>
      <source>Give the two texts as 'source' and 'target'.</source>
      <translation>请以“source”和“target”提供这两段文本。</translation>
    </message>
    <message>
      <source>Give the weights 8 bits</source>
      <translation>权重改用 8 位</translation>
    </message>
    <message>
      <source>Give the word a tag, such as O. An empty line ends a sentence.</source>
      <translation>请为该词加上标记，例如 O。空行表示句子结束。</translation>
    </message>
    <message>
      <source>Give their names, such as O and B-PER, with --class-names.</source>
      <translation>请用 --class-names 提供它们的名称，例如 O 和 B-PER。</translation>
    </message>
    <message>
      <source>Give them for all, or for none.</source>
      <translation>请全部提供，或全部不提供。</translation>
    </message>
    <message>
      <source>Gradient descent improved on error-compensated rounding in %1 of %2 blocks, with %3 iterations for each.</source>
      <translation>在 %2 个块中，梯度下降在 %1 个块上优于误差补偿舍入，每块迭代 %3 次。</translation>
    </message>
    <message>
      <source>Graph|Fixes|Cause|Fix|Added time (%)|Added bytes|Clipped (%)|Compared with: %1</source>
      <translation>计算图|修复|原因|修复方法|增加的时间 (%)|增加的字节|被截断 (%)|比较对象：%1</translation>
    </message>
    <message>
      <source>Group size</source>
      <translation>分组大小</translation>
    </message>
    <message>
      <source>Height</source>
      <translation>高度</translation>
    </message>
    <message>
      <source>How a detector's outputs become boxes: a built-in name, or a .json file.</source>
      <translation>如何把检测器的输出变成检测框：内置名称或 .json 文件。</translation>
    </message>
    <message>
      <source>How a weight is shared between the halves.</source>
      <translation>权重如何分配到两半。</translation>
    </message>
    <message>
      <source>How an image meets that size.</source>
      <translation>图像如何调整到该尺寸。</translation>
    </message>
    <message>
      <source>How many cores one run of the model gets when it is timed.</source>
      <translation>计时时，模型的一次运行可以使用多少个核心。</translation>
    </message>
    <message>
      <source>How many of those the run before got too.</source>
      <translation>其中有多少个也给了上一次运行。</translation>
    </message>
    <message>
      <source>How many weights share a scale, for int4 with float activations.</source>
      <translation>多少个权重共用一个缩放系数，适用于 int4 配合浮点激活。</translation>
    </message>
    <message>
      <source>How often each pair is visited.</source>
      <translation>每一对被处理的次数。</translation>
    </message>
    <message>
      <source>How ranges are chosen. 'auto' picks for each tensor.</source>
      <translation>如何选择范围。“auto”为每个张量分别挑选。</translation>
    </message>
    <message>
      <source>How slowly a moving average follows.</source>
      <translation>滑动平均跟随的快慢。</translation>
    </message>
    <message>
      <source>How the activations' scales are found in training.</source>
      <translation>训练中如何确定激活的缩放系数。</translation>
    </message>
    <message>
      <source>How the model's images were prepared in training.</source>
      <translation>模型训练时图像的处理方式。</translation>
    </message>
    <message>
      <source>How the rate falls.</source>
      <translation>学习率如何下降。</translation>
    </message>
    <message>
      <source>How the weights' scales are found in training.</source>
      <translation>训练中如何确定权重的缩放系数。</translation>
    </message>
    <message>
      <source>If the source model passes the checker, please report this as a fault in Equant.</source>
      <translation>如果源模型能通过检查器，请将此问题作为 Equant 的缺陷报告。</translation>
    </message>
    <message>
      <source>If the tags are numbers, the data may count them otherwise than the model. Write them by their names.</source>
      <translation>如果标记是数字，数据的编号方式可能与模型不同。请改用名称。</translation>
    </message>
    <message>
      <source>If you trust it, give it with --evaluator, or allow it in the studio.</source>
      <translation>如果信任它，请用 --evaluator 指定，或在工作室中允许它运行。</translation>
    </message>
    <message>
      <source>Image to image</source>
      <translation>图像到图像</translation>
    </message>
    <message>
      <source>Images that cannot be read were skipped, %1 in all: %2.</source>
      <translation>已跳过无法读取的图像，共 %1 张：%2。</translation>
    </message>
    <message>
      <source>Importing the model changed its float output (%1 dB), before any quantization.</source>
      <translation>尚未量化，导入过程就改变了模型的浮点输出（%1 dB）。</translation>
    </message>
    <message>
      <source>In %1 attention blocks, each row of weights is scaled up to the whole grid.</source>
      <translation>在 %1 个注意力块中，每行权重都被放大到占满整个量化网格。</translation>
    </message>
    <message>
      <source>In Hz. 0 takes that of the preprocessor_config.json, or else 16000.</source>
      <translation>单位为 Hz。0 表示使用 preprocessor_config.json 中的值，否则为 16000。</translation>
    </message>
    <message>
      <source>In bytes, with external data. It gives the most accurate model within that.</source>
      <translation>以字节计，包含外部数据。将得到此范围内精度最高的模型。</translation>
    </message>
    <message>
      <source>In line %1, 'messages' is no list of objects.</source>
      <translation>第 %1 行的“messages”不是对象列表。</translation>
    </message>
    <message>
      <source>In line %1, a cell holds a list or an object where a text belongs.</source>
      <translation>第 %1 行有一个单元格本应是文本，却是列表或对象。</translation>
    </message>
    <message>
      <source>In line %1, the box is not followed by %2 numbers for each key point.</source>
      <translation>第 %1 行的框后面没有为每个关键点给出 %2 个数。</translation>
    </message>
    <message>
      <source>In line or entry %1, '%2' does not have its usual form.</source>
      <translation>第 %1 行（或条目）的“%2”不是通常的形式。</translation>
    </message>
    <message>
      <source>In line or entry %1, 'translation' does not say which language is the source.</source>
      <translation>第 %1 行（或条目）的“translation”没有说明哪种语言是原文。</translation>
    </message>
    <message>
      <source>In line or entry %1, the question leaves no room for the context.</source>
      <translation>第 %1 行（或条目）的问题太长，没有给上下文留出空间。</translation>
    </message>
    <message>
      <source>In seconds, for each call.</source>
      <translation>每次调用的秒数。</translation>
    </message>
    <message>
      <source>In seconds. When it is over, the best model so far is kept. Verifying it comes on top.</source>
      <translation>单位为秒。时间用完后保留目前最好的模型。验证时间另计。</translation>
    </message>
    <message>
      <source>In the float model, %2% of the output '%1' is NaN or infinite. Its figure is that of the other values.</source>
      <translation>在浮点模型中，输出“%1”有 %2% 的值是 NaN 或无穷大。其指标只针对其余的值。</translation>
    </message>
    <message>
      <source>In the task's metric: points of top-1, mAP, mIoU or an error rate, dB of PSNR or SI-SNR, per cent of perplexity, or the evaluator's own unit. Without labels, the float model's answers serve as labels.</source>
      <translation>以任务的指标计：top-1、mAP、mIoU 或错误率的百分点，PSNR 或 SI-SNR 的 dB，困惑度的百分比，或评估程序自己的单位。没有标签时，以浮点模型的答案作为标签。</translation>
    </message>
    <message>
      <source>Install Equant again, or let EQUANT_ONNXRUNTIME name the library or its folder.</source>
      <translation>请重新安装 Equant，或用 EQUANT_ONNXRUNTIME 指定该库或其文件夹。</translation>
    </message>
    <message>
      <source>Install it again, or set EQUANT_OPENVINO=none to simulate it.</source>
      <translation>请重新安装，或设置 EQUANT_OPENVINO=none 来模拟它。</translation>
    </message>
    <message>
      <source>Install it with: %1</source>
      <translation>安装命令：%1</translation>
    </message>
    <message>
      <source>Install it with: %2</source>
      <translation>安装命令：%2</translation>
    </message>
    <message>
      <source>Instance segmentation</source>
      <translation>实例分割</translation>
    </message>
    <message>
      <source>Interpolation</source>
      <translation>插值</translation>
    </message>
    <message>
      <source>It builds these: %2. Export any other with Optimum first.</source>
      <translation>可以构建的类型有：%2。其他模型请先用 Optimum 导出。</translation>
    </message>
    <message>
      <source>It cannot be converted from opset %1 to %2: %3</source>
      <translation>无法从 opset %1 转换到 %2：%3</translation>
    </message>
    <message>
      <source>It cannot be read as audio: %1</source>
      <translation>无法作为音频读取：%1</translation>
    </message>
    <message>
      <source>It cannot be read: %1.</source>
      <translation>无法读取：%1。</translation>
    </message>
    <message>
      <source>It cannot be written: %1.</source>
      <translation>无法写入：%1。</translation>
    </message>
    <message>
      <source>It changed the float model's output (%1 dB), so it was rolled back.</source>
      <translation>它改变了浮点模型的输出（%1 dB），因此已回滚。</translation>
    </message>
    <message>
      <source>It depends on its own output, so the graph cannot run.</source>
      <translation>它依赖自身的输出，因此计算图无法运行。</translation>
    </message>
    <message>
      <source>It has %1 lines, but there are %2 texts.</source>
      <translation>它有 %1 行，但文本有 %2 条。</translation>
    </message>
    <message>
      <source>It has %1, above the limit of %2 for a file of this kind.</source>
      <translation>它有 %1，超过了此类文件 %2 的上限。</translation>
    </message>
    <message>
      <source>It has %1, above the limit of %2 for a text file.</source>
      <translation>其大小为 %1，超过了文本文件 %2 的上限。</translation>
    </message>
    <message>
      <source>It has %1, but a model's own file can hold at most 2 GB.</source>
      <translation>它有 %1，但模型文件本身最多只能有 2 GB。</translation>
    </message>
    <message>
      <source>It has folders nested more than %1 levels deep.</source>
      <translation>其文件夹嵌套超过 %1 层。</translation>
    </message>
    <message>
      <source>It has format version %1, but this Equant reads up to version %2.</source>
      <translation>其格式版本为 %1，但此 Equant 最高只能读取版本 %2。</translation>
    </message>
    <message>
      <source>It has no array named '%1', only: %2.</source>
      <translation>其中没有名为“%1”的数组，只有：%2。</translation>
    </message>
    <message>
      <source>It has no file for the sample '%1'.</source>
      <translation>其中没有样本“%1”的文件。</translation>
    </message>
    <message>
      <source>It has no label for the sample '%1'.</source>
      <translation>其中没有样本“%1”的标签。</translation>
    </message>
    <message>
      <source>It has no output.</source>
      <translation>它没有输出。</translation>
    </message>
    <message>
      <source>It has the shape %1, but the model's output has %2.</source>
      <translation>它的形状为 %1，但模型输出的形状为 %2。</translation>
    </message>
    <message>
      <source>It holds %1 labels, but there are %2 samples.</source>
      <translation>其中有 %1 个标签，但样本有 %2 个。</translation>
    </message>
    <message>
      <source>It holds more than %1 values, or is nested more than %2 levels deep.</source>
      <translation>它包含的值超过 %1 个，或嵌套超过 %2 层。</translation>
    </message>
    <message>
      <source>It holds no class names.</source>
      <translation>其中没有类别名称。</translation>
    </message>
    <message>
      <source>It holds no samples.</source>
      <translation>其中没有样本。</translation>
    </message>
    <message>
      <source>It holds pickled Python objects, which are never loaded.</source>
      <translation>其中含有 pickle 序列化的 Python 对象，这类对象一律不予加载。</translation>
    </message>
    <message>
      <source>It holds questions with answers, but the model does not point at answers.</source>
      <translation>它包含问题和答案，但此模型不会指出答案。</translation>
    </message>
    <message>
      <source>It holds texts, but there is no tokenizer.json beside the model.</source>
      <translation>其中是文本，但模型旁边没有 tokenizer.json。</translation>
    </message>
    <message>
      <source>It is already quantized, so it cannot be split.</source>
      <translation>它已被量化，因此无法拆分。</translation>
    </message>
    <message>
      <source>It is nested more than %1 levels deep.</source>
      <translation>其嵌套深度超过 %1 层。</translation>
    </message>
    <message>
      <source>It is no COCO file of boxes: it lacks '%1'.</source>
      <translation>这不是 COCO 检测框文件：缺少“%1”。</translation>
    </message>
    <message>
      <source>It is no VOC file: it has no 'annotation'.</source>
      <translation>这不是 VOC 文件：没有“annotation”。</translation>
    </message>
    <message>
      <source>It is no safetensors file, or its header is damaged or above 100 MB.</source>
      <translation>它不是 safetensors 文件，或者其文件头已损坏或超过 100 MB。</translation>
    </message>
    <message>
      <source>It is not clear which column holds the labels.</source>
      <translation>无法确定哪一列是标签。</translation>
    </message>
    <message>
      <source>It is not clear which column of line %1 holds the text.</source>
      <translation>无法确定第 %1 行的哪一列是文本。</translation>
    </message>
    <message>
      <source>It is not clear which of its arrays holds the labels: %1.</source>
      <translation>无法确定其中哪个数组是标签：%1。</translation>
    </message>
    <message>
      <source>It is not clear which of these holds the source, and which the target: %1.</source>
      <translation>无法确定下列哪一项是原文、哪一项是目标文本：%1。</translation>
    </message>
    <message>
      <source>It is not clear which of these holds the text: %1.</source>
      <translation>无法确定哪一列是文本：%1。</translation>
    </message>
    <message>
      <source>It is not clear which of these keys in line %1 holds the text: %2.</source>
      <translation>无法确定第 %1 行的这些键中哪一个是文本：%2。</translation>
    </message>
    <message>
      <source>It is not valid JSON: %1</source>
      <translation>这不是有效的 JSON：%1</translation>
    </message>
    <message>
      <source>It is not valid XML: %1.</source>
      <translation>这不是有效的 XML：%1。</translation>
    </message>
    <message>
      <source>It is not valid YAML: %1.</source>
      <translation>这不是有效的 YAML：%1。</translation>
    </message>
    <message>
      <source>It joins values up to %1 with values up to %2. One scale would erase the small ones, so it stays in float.</source>
      <translation>它将最大为 %1 的值与最大为 %2 的值合并。共用一个缩放系数会抹去较小的值，因此保持浮点。</translation>
    </message>
    <message>
      <source>It must be %2.</source>
      <translation>它必须是 %2。</translation>
    </message>
    <message>
      <source>It names no images under 'val', so those under 'train' were read.</source>
      <translation>它在“val”下没有列出图像，因此读取了“train”下的图像。</translation>
    </message>
    <message>
      <source>It stays in float, because one scale cannot serve the tensor '%1'.</source>
      <translation>它保持浮点，因为单个缩放系数无法适用于张量“%1”。</translation>
    </message>
    <message>
      <source>It stays in float: it is a fixed filter before a square and a logarithm, and quantizing it would erase the quiet parts of the signal.</source>
      <translation>它保持浮点：它是平方和对数之前的固定滤波器，量化会抹掉信号中安静的部分。</translation>
    </message>
    <message>
      <source>It stays in float: it turns positions into angles or places, whose error would grow with the input's length.</source>
      <translation>它保持浮点：它把位置转换为角度或采样坐标，其误差会随输入长度增长。</translation>
    </message>
    <message>
      <source>It stays in float: its result is rounded to the length of the output, which a small error would change.</source>
      <translation>它保持浮点：其结果会取整为输出的长度，很小的误差也会改变长度。</translation>
    </message>
    <message>
      <source>It stays in float: its weight or bias is not a float32 constant.</source>
      <translation>它保持浮点：其权重或偏置不是 float32 常量。</translation>
    </message>
    <message>
      <source>It stays in float: the target '%1' has no integer %2.</source>
      <translation>它保持浮点：目标“%1”没有整数版本的 %2。</translation>
    </message>
    <message>
      <source>It was judged by the labels: the cross-entropy on the held-out samples went from %1 to %2.</source>
      <translation>该步骤按标签评判：留出样本上的交叉熵从 %1 变为 %2。</translation>
    </message>
    <message>
      <source>It was not split: its largest weight, %1, is not above the threshold of %2.</source>
      <translation>未拆分：其最大权重 %1 未超过阈值 %2。</translation>
    </message>
    <message>
      <source>It was rolled back, since a gain of %1 dB may be chance. It needed %2 dB.</source>
      <translation>已回退，因为 %1 dB 的增益可能出于偶然。需要达到 %2 dB。</translation>
    </message>
    <message>
      <source>Iterations</source>
      <translation>迭代次数</translation>
    </message>
    <message>
      <source>Its %1 bytes are not float32 values in the shape %2 of the input '%3'.</source>
      <translation>它的 %1 个字节不是输入“%3”的形状 %2 所对应的 float32 值。</translation>
    </message>
    <message>
      <source>Its %1 folders were not taken for classes, since the model has %2.</source>
      <translation>它的 %1 个文件夹未被当作类别，因为模型有 %2 个类别。</translation>
    </message>
    <message>
      <source>Its %1 reads no tensor, or a value that is none, so the %2 layers there stay in float.</source>
      <translation>其 %1 不读取任何张量，或读取了非张量的值，因此其中的 %2 个层保持浮点。</translation>
    </message>
    <message>
      <source>Its If, Loop or Scan bodies are nested %1 deep, above the limit of %2. Each level doubles the time that ONNX Runtime takes to load the model.</source>
      <translation>它的 If、Loop 或 Scan 子图嵌套了 %1 层，超过了 %2 层的上限。每多一层，ONNX Runtime 加载模型的时间就翻一倍。</translation>
    </message>
    <message>
      <source>Its ReLU6 now has a bound for each channel, which costs a Min operator.</source>
      <translation>其 ReLU6 现在每个通道各有一个上界，需要多用一个 Min 算子。</translation>
    </message>
    <message>
      <source>Its data file '%1' is a link to '%2', outside the model's folder.</source>
      <translation>其数据文件 '%1' 是指向 '%2' 的链接，位于模型文件夹之外。</translation>
    </message>
    <message>
      <source>Its element type '%1' is not supported.</source>
      <translation>不支持其元素类型“%1”。</translation>
    </message>
    <message>
      <source>Its folder '%1' cannot be read.</source>
      <translation>无法读取其中的文件夹“%1”。</translation>
    </message>
    <message>
      <source>Its images do not include the sample '%1'.</source>
      <translation>其中的图像不包含样本“%1”。</translation>
    </message>
    <message>
      <source>Its images, such as '%1', are in a format that is not supported.</source>
      <translation>其中的图像（如 '%1'）采用了不受支持的格式。</translation>
    </message>
    <message>
      <source>Its inputs are: %2.</source>
      <translation>它的输入是：%2。</translation>
    </message>
    <message>
      <source>Its key '%1' is no layer of the model, or lacks its weights' line.</source>
      <translation>其中的键“%1”不是模型的层，或缺少对应的权重行。</translation>
    </message>
    <message>
      <source>Its local functions call themselves, nest more than %1 deep or expand to more than %2 nodes.</source>
      <translation>其局部函数调用了自身、嵌套超过 %1 层，或展开后超过 %2 个节点。</translation>
    </message>
    <message>
      <source>Its local functions cannot be expanded: %1</source>
      <translation>无法展开其局部函数：%1</translation>
    </message>
    <message>
      <source>Its range cuts off %1% of the values, which reach %2 where it ends at %3.</source>
      <translation>其范围截掉了 %1% 的值：这些值达到 %2，而范围止于 %3。</translation>
    </message>
    <message>
      <source>Its range is %1 times as wide as the values, so most of its steps go unused.</source>
      <translation>其范围是实际值的 %1 倍宽，因此大部分量化级没有用到。</translation>
    </message>
    <message>
      <source>Its range suits it, but the output depends on finer steps than %1 bits give.</source>
      <translation>其范围是合适的，但输出需要比 %1 位更细的量化级。</translation>
    </message>
    <message>
      <source>Its recurrent layers (%1 of them) get no fixed ranges. For ONNX Runtime they get 8-bit weights, and an LSTM may take ranges at run time.</source>
      <translation>其循环层（共 %1 个）不使用固定范围。对于 ONNX Runtime，它们使用 8 位权重，LSTM 还可以在运行时确定范围。</translation>
    </message>
    <message>
      <source>Its rounding errors were not compensated: it is a ConvTranspose, its inputs are not finite, or they are too wide for the memory budget.</source>
      <translation>未补偿其舍入误差：它是 ConvTranspose，或其输入不是有限值，或输入过宽而超出内存预算。</translation>
    </message>
    <message>
      <source>Its weight '%1' holds NaN.</source>
      <translation>其权重 '%1' 含有 NaN。</translation>
    </message>
    <message>
      <source>Its weight is not a float32 constant, so it cannot be split.</source>
      <translation>其权重不是 float32 常量，因此无法拆分。</translation>
    </message>
    <message>
      <source>Its weights could overflow on a CPU without VNNI, which the target '%1' rules out.</source>
      <translation>它的权重在不支持 VNNI 的 CPU 上可能溢出，而目标平台“%1”不允许这种情况。</translation>
    </message>
    <message>
      <source>Its weights hold NaN or infinity.</source>
      <translation>它的权重含有 NaN 或无穷大。</translation>
    </message>
    <message>
      <source>Its weights or its bias differ from the float model's by more than rounding explains.</source>
      <translation>其权重或偏置与浮点模型的差异，超出了舍入所能解释的程度。</translation>
    </message>
    <message>
      <source>Its weights' grid is coarse: in its weaker filters, a weight is only about %1 steps from zero.</source>
      <translation>其权重的网格太粗：在较弱的滤波器中，权重离零只有约 %1 级。</translation>
    </message>
    <message>
      <source>KL</source>
      <translation>KL 散度</translation>
    </message>
    <message>
      <source>Keep '%1' in float</source>
      <translation>让“%1”保持浮点</translation>
    </message>
    <message>
      <source>Keep at least</source>
      <translation>至少保持</translation>
    </message>
    <message>
      <source>Keep in float</source>
      <translation>保持浮点</translation>
    </message>
    <message>
      <source>Keep the folder as it was exported, or give the decoder's inputs as .npz files.</source>
      <translation>请保持文件夹导出时的原样，或以 .npz 文件提供解码器的输入。</translation>
    </message>
    <message>
      <source>Keep the folder as it was exported.</source>
      <translation>请保持文件夹导出时的原样。</translation>
    </message>
    <message>
      <source>Keep the last layers before it in float.</source>
      <translation>请让它之前的最后几层保持浮点。</translation>
    </message>
    <message>
      <source>Keep the layers that decide its size in float.</source>
      <translation>请让决定其大小的层保持浮点。</translation>
    </message>
    <message>
      <source>Keep the two sets apart.</source>
      <translation>请将两组样本分开。</translation>
    </message>
    <message>
      <source>Keeping it in float has no effect, since it has no quantizer of its own.</source>
      <translation>让它保持浮点不起作用，因为它没有自己的量化器。</translation>
    </message>
    <message>
      <source>Keeps the first and the last layers at 8 bits, where the others have 4.</source>
      <translation>其他层为 4 位时，让首层和末层保持 8 位。</translation>
    </message>
    <message>
      <source>Label</source>
      <translation>标签</translation>
    </message>
    <message>
      <source>Labels</source>
      <translation>标签</translation>
    </message>
    <message>
      <source>Labels need one row of class scores for each sample, but the output %1 is %2.</source>
      <translation>使用标签时，每个样本需要一行类别分数，但输出 %1 是 %2。</translation>
    </message>
    <message>
      <source>Language model</source>
      <translation>语言模型</translation>
    </message>
    <message>
      <source>Latency of one token</source>
      <translation>单个词元的延迟</translation>
    </message>
    <message>
      <source>Layer norm</source>
      <translation>层归一化</translation>
    </message>
    <message>
      <source>Layers that compute in integers</source>
      <translation>以整数计算的层</translation>
    </message>
    <message>
      <source>Layers with 4 bits in blocks: %1; with 8 bits in blocks: %2; with 8 bits and a range for each token: %3.</source>
      <translation>分块 4 位的层：%1；分块 8 位的层：%2；8 位且每个词元单独取范围的层：%3。</translation>
    </message>
    <message>
      <source>Layer|Operator|Precision|Alone (dB)|Accumulated (dB)|Layer, in graph order|SNR (dB)</source>
      <translation>层|算子|精度|单独 (dB)|累积 (dB)|层（按图中顺序）|信噪比 (dB)</translation>
    </message>
    <message>
      <source>Layout</source>
      <translation>布局</translation>
    </message>
    <message>
      <source>Learn rounding</source>
      <translation>学习舍入</translation>
    </message>
    <message>
      <source>Learning rate</source>
      <translation>学习率</translation>
    </message>
    <message>
      <source>Learns whether to round each weight up or down.</source>
      <translation>学习每个权重应向上还是向下舍入。</translation>
    </message>
    <message>
      <source>Leave out --max-time, or run Equant on the kind of device that you deploy on.</source>
      <translation>请去掉 --max-time，或在与部署设备同类的设备上运行 Equant。</translation>
    </message>
    <message>
      <source>Leave the choice of weight scales to the target.</source>
      <translation>请让目标平台决定权重缩放系数的粒度。</translation>
    </message>
    <message>
      <source>Let EQUANT_ONNXRUNTIME name a newer one, or unset the variable.</source>
      <translation>请用 EQUANT_ONNXRUNTIME 指定更新的版本，或取消该变量。</translation>
    </message>
    <message>
      <source>Let EQUANT_ONNXRUNTIME name that library or its folder, or unset the variable.</source>
      <translation>请用 EQUANT_ONNXRUNTIME 指定该库或其文件夹，或取消该变量。</translation>
    </message>
    <message>
      <source>Let Equant choose the widths, on the kind of device that you deploy on.</source>
      <translation>请在与部署设备同类的设备上，让 Equant 自行选择位宽。</translation>
    </message>
    <message>
      <source>Letting the model write its own samples</source>
      <translation>正在让模型自己生成样本</translation>
    </message>
    <message>
      <source>Line %1 does not give one file for each of these inputs: %2.</source>
      <translation>第 %1 行没有为以下每个输入各给出一个文件：%2。</translation>
    </message>
    <message>
      <source>Line %1 gives '%2' another label than an earlier line.</source>
      <translation>第 %1 行给“%2”的标签与前面某行不同。</translation>
    </message>
    <message>
      <source>Line %1 has %2 cells, but the first line has %3.</source>
      <translation>第 %1 行有 %2 个单元格，但第一行有 %3 个。</translation>
    </message>
    <message>
      <source>Line %1 has no class, although other lines have one.</source>
      <translation>第 %1 行没有类别，而其他行有。</translation>
    </message>
    <message>
      <source>Line %1 has the label '%2', which is no class number.</source>
      <translation>第 %1 行的标签“%2”不是类别编号。</translation>
    </message>
    <message>
      <source>Line %1 has values outside 0 to 1, so they are no shares of the photo.</source>
      <translation>第 %1 行的值超出 0 到 1，因此不是相对于照片的比例。</translation>
    </message>
    <message>
      <source>Line %1 holds bytes that are not text in %2.</source>
      <translation>第 %1 行含有不属于 %2 文本的字节。</translation>
    </message>
    <message>
      <source>Line %1 is not a JSON object or a text.</source>
      <translation>第 %1 行不是 JSON 对象或文本。</translation>
    </message>
    <message>
      <source>Line %1 is not a class number and a box or an outline.</source>
      <translation>第 %1 行不是类别编号加检测框或轮廓。</translation>
    </message>
    <message>
      <source>Line %1 names '%2', which does not exist.</source>
      <translation>第 %1 行所指的“%2”不存在。</translation>
    </message>
    <message>
      <source>Line or entry %1 has %2 words, but %3 tags.</source>
      <translation>第 %1 行（或条目）有 %2 个词，却有 %3 个标记。</translation>
    </message>
    <message>
      <source>Line or entry %1 has no tags or answers, but others do.</source>
      <translation>第 %1 行（或条目）没有标记或答案，而其他的有。</translation>
    </message>
    <message>
      <source>Line or entry %1 has no target, but others do.</source>
      <translation>第 %1 行（或条目）没有目标文本，而其他的有。</translation>
    </message>
    <message>
      <source>Longer texts are cut. 0 takes 512, or 128 for a model with a cache, unless the model or the tokenizer takes fewer.</source>
      <translation>更长的文本会被截断。0 表示 512，带缓存的模型为 128，除非模型或分词器的上限更小。</translation>
    </message>
    <message>
      <source>Longest side</source>
      <translation>最长边</translation>
    </message>
    <message>
      <source>Lose at most</source>
      <translation>最多下降</translation>
    </message>
    <message>
      <source>Loss threshold</source>
      <translation>损失阈值</translation>
    </message>
    <message>
      <source>Lower the goal, allow more time, or give more calibration samples.</source>
      <translation>请降低精度要求、给予更多时间，或提供更多校准样本。</translation>
    </message>
    <message>
      <source>MNN, phones</source>
      <translation>MNN，手机</translation>
    </message>
    <message>
      <source>MRR</source>
      <translation>MRR</translation>
    </message>
    <message>
      <source>Make it return a finite number.</source>
      <translation>请让它返回一个有限的数。</translation>
    </message>
    <message>
      <source>Make one with 'equant collect'.</source>
      <translation>请用 'equant collect' 生成。</translation>
    </message>
    <message>
      <source>May add Mul</source>
      <translation>允许添加 Mul</translation>
    </message>
    <message>
      <source>Mean</source>
      <translation>均值</translation>
    </message>
    <message>
      <source>Measure again</source>
      <translation>重新测量</translation>
    </message>
    <message>
      <source>Measure on more samples.</source>
      <translation>请用更多样本测量。</translation>
    </message>
    <message>
      <source>Measures each tensor's range on the samples and chooses its scale.</source>
      <translation>在样本上测量每个张量的范围，并选定其缩放系数。</translation>
    </message>
    <message>
      <source>Measure|Float|Quantized|Top-1|Same class|Size|Latency|Quantized layers|Weights left in float|Same largest value</source>
      <translation>指标|浮点|量化后|Top-1|类别相同|大小|延迟|已量化的层|保持浮点的权重|最大值位置相同</translation>
    </message>
    <message>
      <source>Measuring each layer's error</source>
      <translation>正在测量各层误差</translation>
    </message>
    <message>
      <source>Measuring the quantized model</source>
      <translation>正在测量量化模型</translation>
    </message>
    <message>
      <source>Measuring what each quantizer does to the output</source>
      <translation>正在测量每个量化器对输出的影响</translation>
    </message>
    <message>
      <source>Method</source>
      <translation>方法</translation>
    </message>
    <message>
      <source>Metric|Float|Quantized|Change (95% interval)|to|Class|The samples that changed most</source>
      <translation>指标|浮点|量化|变化（95% 区间）|至|类别|变化最大的样本</translation>
    </message>
    <message>
      <source>Momentum</source>
      <translation>动量</translation>
    </message>
    <message>
      <source>Most sensitive quantizers|Node|Tensor|Output SNR with it alone (dB)|weights</source>
      <translation>最敏感的量化器|节点|张量|仅量化它时的输出信噪比 (dB)|权重</translation>
    </message>
    <message>
      <source>Most tokens</source>
      <translation>最多词元数</translation>
    </message>
    <message>
      <source>Move the data file beside the model and save the model again.</source>
      <translation>请将数据文件移到模型旁边，然后重新保存模型。</translation>
    </message>
    <message>
      <source>Moves a channel's offset into the next layer, which narrows the tensor between them.</source>
      <translation>将通道的偏移量移入下一层，从而收窄两层之间的张量。</translation>
    </message>
    <message>
      <source>Moves each layer's bias so that its mean output is that of the float model.</source>
      <translation>调整每层的偏置，使其平均输出与浮点模型一致。</translation>
    </message>
    <message>
      <source>Moves the outlier channels of an input, or of a transformer's activations, into the weights that read them.</source>
      <translation>把输入或 Transformer 激活中的离群通道转移到读取它们的权重中。</translation>
    </message>
    <message>
      <source>Moving rate</source>
      <translation>滑动系数</translation>
    </message>
    <message>
      <source>Multiple</source>
      <translation>倍数</translation>
    </message>
    <message>
      <source>NDCG@10</source>
      <translation>NDCG@10</translation>
    </message>
    <message>
      <source>Name a Conv, ConvTranspose, Gemm or MatMul.</source>
      <translation>请指定 Conv、ConvTranspose、Gemm 或 MatMul。</translation>
    </message>
    <message>
      <source>Name at least one.</source>
      <translation>请至少指定一个。</translation>
    </message>
    <message>
      <source>Name it with --task, or choose it in the studio.</source>
      <translation>请用 --task 指定，或在工作室中选择。</translation>
    </message>
    <message>
      <source>Name it with --task, or state the goal as a signal-to-noise ratio.</source>
      <translation>请用 --task 指定，或以信噪比给出目标。</translation>
    </message>
    <message>
      <source>Name one with --decode, or describe it in a .json file.</source>
      <translation>请用 --decode 指定一个，或在 .json 文件中描述它。</translation>
    </message>
    <message>
      <source>Name one with --task.</source>
      <translation>请用 --task 指定一个。</translation>
    </message>
    <message>
      <source>Name that column 'text', a second one 'text_pair', and the labels 'label'.</source>
      <translation>请将该列命名为“text”，第二段文本命名为“text_pair”，标签命名为“label”。</translation>
    </message>
    <message>
      <source>Name that key 'text', a second one 'text_pair', and the label 'label'.</source>
      <translation>请把该键命名为“text”，第二段文本命名为“text_pair”，标签命名为“label”。</translation>
    </message>
    <message>
      <source>Name the two 'source' and 'target'.</source>
      <translation>请将这两项命名为“source”和“target”。</translation>
    </message>
    <message>
      <source>Narrows each weight scale to the one with the least error.</source>
      <translation>将每个权重缩放系数收窄到误差最小的值。</translation>
    </message>
    <message>
      <source>No column of it holds tags such as O and B-PER.</source>
      <translation>它没有任何一列包含 O、B-PER 之类的标记。</translation>
    </message>
    <message>
      <source>No data was given, so the model wrote %1 texts itself. It was fitted and measured on those.</source>
      <translation>未提供数据，因此模型自己生成了 %1 条文本，拟合和测量都基于这些文本。</translation>
    </message>
    <message>
      <source>No fixed range suits its input '%1', which grows with a length or a position, or which no sample has reached. So it takes its range at run time, or computes in float.</source>
      <translation>没有固定范围适合其输入“%1”：该输入随长度或位置增长，或者没有样本到达过它。因此它在运行时确定范围，或以浮点计算。</translation>
    </message>
    <message>
      <source>No layer was named for the split.</source>
      <translation>未指定要拆分的层。</translation>
    </message>
    <message>
      <source>No quantized layer leads to a float output, so there is nothing to train.</source>
      <translation>没有任何量化层通向浮点输出，因此没有可训练的内容。</translation>
    </message>
    <message>
      <source>No sample has a label file where YOLO keeps them, such as '%1'.</source>
      <translation>在 YOLO 存放标签的位置（例如“%1”）没有任何样本的标签文件。</translation>
    </message>
    <message>
      <source>No sample takes its %1, so the %2 layers there stay in float.</source>
      <translation>没有样本进入其 %1，因此其中的 %2 个层保持浮点。</translation>
    </message>
    <message>
      <source>No sample takes its %1, so the %2 layers there take their ranges at run time, or compute in float.</source>
      <translation>没有样本经过它的 %1，因此那里的 %2 个层在运行时取得范围，或以浮点计算。</translation>
    </message>
    <message>
      <source>No samples were given.</source>
      <translation>未提供样本。</translation>
    </message>
    <message>
      <source>No state in %1 steps did better on the validation samples than the one before training.</source>
      <translation>在 %1 步中，没有任何状态在验证样本上优于训练前的状态。</translation>
    </message>
    <message>
      <source>No two layers here are joined only by operators that a scale passes through.</source>
      <translation>此处没有哪两层仅由缩放可穿过的算子相连。</translation>
    </message>
    <message>
      <source>Nodes</source>
      <translation>节点</translation>
    </message>
    <message>
      <source>None of its files is named like a sample, such as '%1'.</source>
      <translation>其中没有与样本（例如“%1”）同名的文件。</translation>
    </message>
    <message>
      <source>None of the model's weights are in this file.</source>
      <translation>此文件中没有该模型的任何权重。</translation>
    </message>
    <message>
      <source>None of the weighted layers is quantized.</source>
      <translation>没有任何带权重的层被量化。</translation>
    </message>
    <message>
      <source>Normalization</source>
      <translation>归一化</translation>
    </message>
    <message>
      <source>Normalizing the graph</source>
      <translation>正在规范化计算图</translation>
    </message>
    <message>
      <source>Nothing says how this model's pixels are prepared, and a wrong guess would ruin it. The likeliest presets are, in this order: %1.</source>
      <translation>没有任何信息说明该模型的像素应如何预处理，而猜错会毁掉模型。最可能的预设依次为：%1。</translation>
    </message>
    <message>
      <source>Number the classes from 0, in the model's order.</source>
      <translation>请按模型的顺序从 0 开始为类别编号。</translation>
    </message>
    <message>
      <source>Number the classes from 0, in the order of the model's scores.</source>
      <translation>请按模型分数的顺序从 0 开始为类别编号。</translation>
    </message>
    <message>
      <source>ONNX Runtime cannot be loaded: %1</source>
      <translation>无法加载 ONNX Runtime：%1</translation>
    </message>
    <message>
      <source>ONNX Runtime cannot load the model: %1</source>
      <translation>ONNX Runtime 无法加载模型：%1</translation>
    </message>
    <message>
      <source>ONNX Runtime cannot run the model: %1</source>
      <translation>ONNX Runtime 无法运行模型：%1</translation>
    </message>
    <message>
      <source>ONNX Runtime on ARM</source>
      <translation>ARM 上的 ONNX Runtime</translation>
    </message>
    <message>
      <source>ONNX Runtime's fused kernels and a literal run of the model disagree, first here (%1 dB).</source>
      <translation>ONNX Runtime 的融合内核与模型的逐算子运行结果不一致，最先出现在此处（%1 dB）。</translation>
    </message>
    <message>
      <source>ONNX Runtime, CPUs with VNNI, and ARM</source>
      <translation>ONNX Runtime，支持 VNNI 的 CPU 及 ARM</translation>
    </message>
    <message>
      <source>ONNX Runtime, any CPU</source>
      <translation>ONNX Runtime，任意 CPU</translation>
    </message>
    <message>
      <source>ONNX Runtime, unsigned weights</source>
      <translation>ONNX Runtime，无符号权重</translation>
    </message>
    <message>
      <source>ONNX's checker refuses the export, as it does the source model: %1</source>
      <translation>ONNX 检查器拒绝了导出的模型，对源模型也是如此：%1</translation>
    </message>
    <message>
      <source>ONNX's checker refuses the export: %1</source>
      <translation>ONNX 检查器拒绝了导出的模型：%1</translation>
    </message>
    <message>
      <source>ONNX's checker refuses the model: %1</source>
      <translation>ONNX 检查器拒绝了该模型：%1</translation>
    </message>
    <message>
      <source>Object %1 has no valid '%2'.</source>
      <translation>对象 %1 没有有效的“%2”。</translation>
    </message>
    <message>
      <source>Of %1 steps, the state after step %2 was kept. The validation loss went from %3 to %4.</source>
      <translation>共 %1 步，保留了第 %2 步之后的状态。验证损失从 %3 变为 %4。</translation>
    </message>
    <message>
      <source>Of the %1 layers that could compute in integers, %2 are faster that way on %3.</source>
      <translation>在可以用整数计算的 %1 层中，有 %2 层在 %3 上用整数更快。</translation>
    </message>
    <message>
      <source>On ARM or on a CPU with VNNI, the accuracy comes from running the exported file in ONNX Runtime. Times are this computer's. No export has been timed on ARM.</source>
      <translation>在 ARM 或支持 VNNI 的 CPU 上，精度来自在 ONNX Runtime 中运行导出的文件。时间是这台计算机上的。尚未在 ARM 上对导出的模型计时。</translation>
    </message>
    <message>
      <source>On a CPU with VNNI or on ARM, every figure comes from running the exported file in ONNX Runtime.</source>
      <translation>在支持 VNNI 的 CPU 或 ARM 上，所有数值都来自在 ONNX Runtime 中运行导出的文件。</translation>
    </message>
    <message>
      <source>On a larger input than the samples (%1), the export keeps %2 dB instead of %3 dB.</source>
      <translation>在比样本更大的输入（%1）上，导出的模型只保留 %2 dB，而不是 %3 dB。</translation>
    </message>
    <message>
      <source>On the held-out samples, it changes the float model's output slightly (%1 dB).</source>
      <translation>在留出样本上，它使浮点模型的输出略有变化（%1 dB）。</translation>
    </message>
    <message>
      <source>On these %1 samples, %2 changes by %3 to %4 (95% interval). That is too few to tell whether it loses more than %5.</source>
      <translation>在这 %1 个样本上，%2 的变化为 %3 至 %4（95% 区间）。样本太少，无法判断损失是否超过 %5。</translation>
    </message>
    <message>
      <source>On this computer the quantized model takes %1 times as long as the float one.</source>
      <translation>在本机上，量化模型的耗时是浮点模型的 %1 倍。</translation>
    </message>
    <message>
      <source>On this computer the quantized model takes %1 times as long as the float one. Unsigned weights never reach the fast kernels.</source>
      <translation>在这台计算机上，量化模型的耗时是浮点模型的 %1 倍。无符号权重无法使用快速算子。</translation>
    </message>
    <message>
      <source>One for each tensor or for each channel. By default, the finest that the target has.</source>
      <translation>每个张量一个，或每个通道一个。默认采用目标平台支持的最细粒度。</translation>
    </message>
    <message>
      <source>One of the target's formats. By default, its first.</source>
      <translation>目标平台的格式之一。默认为第一种。</translation>
    </message>
    <message>
      <source>One range, taken at run time, is too coarse for its input.</source>
      <translation>运行时取得的单一范围对其输入来说太粗。</translation>
    </message>
    <message>
      <source>Only %1 of the %2 samples came with a class.</source>
      <translation>%2 个样本中只有 %1 个带有类别。</translation>
    </message>
    <message>
      <source>Only %1 of the %2 samples differ from one another.</source>
      <translation>%2 个样本中只有 %1 个互不相同。</translation>
    </message>
    <message>
      <source>Only %1% of the float model's answers stay, and the floor is %2%.</source>
      <translation>浮点模型的答案只有 %1% 保持不变，而底线是 %2%。</translation>
    </message>
    <message>
      <source>Only some of the data has labels, so none were used.</source>
      <translation>只有部分数据带有标签，因此未使用任何标签。</translation>
    </message>
    <message>
      <source>Only the evaluation samples have labels, so the search measured its variants on them. The figure may flatter the model a little.</source>
      <translation>只有评估样本带标签，因此搜索是在它们上面测量各方案的。结果可能略为乐观。</translation>
    </message>
    <message>
      <source>Open it together with its float model, and redo it with Equant.</source>
      <translation>请将它与其浮点模型一起打开，再用 Equant 重新量化。</translation>
    </message>
    <message>
      <source>Open the model again to work on the new one.</source>
      <translation>如需处理新模型，请重新打开它。</translation>
    </message>
    <message>
      <source>Open the model itself instead.</source>
      <translation>请改为直接打开模型。</translation>
    </message>
    <message>
      <source>OpenVINO cannot load the model: %1</source>
      <translation>OpenVINO 无法加载模型：%1</translation>
    </message>
    <message>
      <source>OpenVINO cannot run the model: %1</source>
      <translation>OpenVINO 无法运行模型：%1</translation>
    </message>
    <message>
      <source>OpenVINO is installed, but cannot start: %1</source>
      <translation>OpenVINO 已安装，但无法启动：%1</translation>
    </message>
    <message>
      <source>OpenVINO, Intel CPUs and GPUs</source>
      <translation>OpenVINO，Intel CPU 和 GPU</translation>
    </message>
    <message>
      <source>Optimize</source>
      <translation>优化方向</translation>
    </message>
    <message>
      <source>Optimize for speed</source>
      <translation>针对速度优化</translation>
    </message>
    <message>
      <source>Optimizer</source>
      <translation>优化器</translation>
    </message>
    <message>
      <source>Output|SNR (dB)|Cosine|Same value</source>
      <translation>输出|信噪比（dB）|余弦|值相同</translation>
    </message>
    <message>
      <source>PSNR</source>
      <translation>PSNR</translation>
    </message>
    <message>
      <source>Padding</source>
      <translation>填充</translation>
    </message>
    <message>
      <source>Pair|Round|Standing loss|Best candidate|Its loss|Applied|Pair and round, in search order|Share of the standing loss|Threshold</source>
      <translation>层对|轮次|当前损失|最佳候选|其损失|已应用|层对与轮次（按搜索顺序）|相对于当前损失|阈值</translation>
    </message>
    <message>
      <source>Passes over the samples.</source>
      <translation>遍历样本的次数。</translation>
    </message>
    <message>
      <source>Percentile</source>
      <translation>百分位</translation>
    </message>
    <message>
      <source>Pixels are prepared as %1 says, but with your own %3: %2.</source>
      <translation>像素按 %1 的说明预处理，但使用您自己的 %3：%2。</translation>
    </message>
    <message>
      <source>Pixels are prepared as %1 says: %2.</source>
      <translation>像素按 %1 的说明预处理：%2。</translation>
    </message>
    <message>
      <source>Pixels are prepared as %1, since the labels show that to be clearly best. On %2 samples, the float model's %3 is: %4.</source>
      <translation>像素按 %1 预处理，因为标签表明它明显最好。在 %2 个样本上，浮点模型的 %3 为：%4。</translation>
    </message>
    <message>
      <source>Pixels are prepared as you chose: %1.</source>
      <translation>像素按您的选择预处理：%1。</translation>
    </message>
    <message>
      <source>Placement</source>
      <translation>放置方式</translation>
    </message>
    <message>
      <source>Please report this as a fault in Equant.</source>
      <translation>请将此作为 Equant 的缺陷报告。</translation>
    </message>
    <message>
      <source>Pose</source>
      <translation>姿态</translation>
    </message>
    <message>
      <source>Power-of-two scales, microcontrollers and FPGAs</source>
      <translation>2 的幂缩放，微控制器和 FPGA</translation>
    </message>
    <message>
      <source>Power-of-two scales, one for each channel of a Conv's or a Gemm's weights, for ESP-DL 3.3.1 and later. Equant writes ONNX, and no .espdl file.</source>
      <translation>缩放系数为 2 的幂，Conv 或 Gemm 的权重每通道一个，适用于 ESP-DL 3.3.1 及更新版本。Equant 写出 ONNX，不写 .espdl 文件。</translation>
    </message>
    <message>
      <source>Power-of-two scales, one for each tensor, with ties rounded up and biases that fit the 20 bits of the ESP32-S3. Equant writes ONNX, and no .espdl file.</source>
      <translation>缩放系数为 2 的幂，每个张量一个；恰在中点的值向上舍入，偏置不超过 ESP32-S3 的 20 位。Equant 写出 ONNX，不写 .espdl 文件。</translation>
    </message>
    <message>
      <source>Preprocessing</source>
      <translation>预处理</translation>
    </message>
    <message>
      <source>Print the figure last, on a line of its own.</source>
      <translation>请把数值单独打印在最后一行。</translation>
    </message>
    <message>
      <source>Put a text that holds the delimiter into double quotes.</source>
      <translation>请用双引号括起含有分隔符的文本。</translation>
    </message>
    <message>
      <source>Put an empty line behind each sentence.</source>
      <translation>请在每个句子后面加一个空行。</translation>
    </message>
    <message>
      <source>Put each form into a folder of its own, and give all the folders.</source>
      <translation>请将每种形式的样本放入单独的文件夹，并提供所有文件夹。</translation>
    </message>
    <message>
      <source>Put it back there, or beside the project.</source>
      <translation>请将它放回原处，或放在项目旁边。</translation>
    </message>
    <message>
      <source>Qualcomm QNN and SNPE, Hexagon NPUs</source>
      <translation>Qualcomm QNN 和 SNPE，Hexagon NPU</translation>
    </message>
    <message>
      <source>Quantization report: %1</source>
      <translation>量化报告：%1</translation>
    </message>
    <message>
      <source>Quantize a node that reads or writes it.</source>
      <translation>请量化一个读取或写入它的节点。</translation>
    </message>
    <message>
      <source>Quantize at least one layer, or turn training off.</source>
      <translation>请至少量化一层，或关闭训练。</translation>
    </message>
    <message>
      <source>Quantized</source>
      <translation>量化后</translation>
    </message>
    <message>
      <source>Quantized reply</source>
      <translation>量化模型的回复</translation>
    </message>
    <message>
      <source>Question answering</source>
      <translation>问答</translation>
    </message>
    <message>
      <source>RKNN, Rockchip NPUs</source>
      <translation>RKNN，瑞芯微 NPU</translation>
    </message>
    <message>
      <source>ROUGE-L</source>
      <translation>ROUGE-L</translation>
    </message>
    <message>
      <source>Ranking</source>
      <translation>排序</translation>
    </message>
    <message>
      <source>Reading the model</source>
      <translation>正在读取模型</translation>
    </message>
    <message>
      <source>Recordings are fed as '%1' at %2 Hz, as %3 says.</source>
      <translation>按 %3 的说明，录音以“%1”形式、%2 Hz 送入。</translation>
    </message>
    <message>
      <source>Recordings are fed as '%1' at %2 Hz, by your options and the shape of the input.</source>
      <translation>根据您的选项和输入的形状，录音以“%1”形式、%2 Hz 送入。</translation>
    </message>
    <message>
      <source>Red marks what only the float model gives, and amber what only the quantized one does.</source>
      <translation>红色表示只有浮点模型给出的内容，琥珀色表示只有量化模型给出的内容。</translation>
    </message>
    <message>
      <source>Remove it, or save it again as JPEG or PNG.</source>
      <translation>请删除它，或重新保存为 JPEG 或 PNG。</translation>
    </message>
    <message>
      <source>Remove it.</source>
      <translation>请删除它。</translation>
    </message>
    <message>
      <source>Remove one of them.</source>
      <translation>请删除其中一个。</translation>
    </message>
    <message>
      <source>Remove or repair that sample.</source>
      <translation>请删除或修复该样本。</translation>
    </message>
    <message>
      <source>Remove them, unless real use brings such values.</source>
      <translation>请删除它们，除非实际使用中也会出现这样的值。</translation>
    </message>
    <message>
      <source>Rename it in the model, or choose another format.</source>
      <translation>请在模型中重命名它，或选择其他格式。</translation>
    </message>
    <message>
      <source>Rename them, or give the model's names with --class-names.</source>
      <translation>请重命名它们，或用 --class-names 提供模型的名称。</translation>
    </message>
    <message>
      <source>Replace the link with a copy of that file.</source>
      <translation>请用该文件的副本替换此链接。</translation>
    </message>
    <message>
      <source>Rescales the channels between two layers so that one scale suits them all.</source>
      <translation>重新缩放两层之间的各通道，使一个缩放系数适合所有通道。</translation>
    </message>
    <message>
      <source>Resize</source>
      <translation>缩放方式</translation>
    </message>
    <message>
      <source>Resize the samples, or check that they belong to this model.</source>
      <translation>请调整样本尺寸，或确认它们属于此模型。</translation>
    </message>
    <message>
      <source>Rounding one layer after another</source>
      <translation>正在逐层舍入</translation>
    </message>
    <message>
      <source>Rounds</source>
      <translation>轮数</translation>
    </message>
    <message>
      <source>Rounds the weights of each filter so that their errors cancel.</source>
      <translation>对每个滤波器的权重进行舍入，使其误差相互抵消。</translation>
    </message>
    <message>
      <source>Rows that name no sample were passed over, %1 in all, from line %2 on.</source>
      <translation>已略过未对应任何样本的行，共 %1 行，从第 %2 行起。</translation>
    </message>
    <message>
      <source>Rows without a text were skipped, %1 in all, in the lines %2.</source>
      <translation>已跳过没有文本的行，共 %1 行，行号为 %2。</translation>
    </message>
    <message>
      <source>Run 'git lfs pull' in its repository.</source>
      <translation>请在其仓库中运行“git lfs pull”。</translation>
    </message>
    <message>
      <source>Run again with the effort '%1'</source>
      <translation>以力度“%1”重新运行</translation>
    </message>
    <message>
      <source>Run it yourself with a model's path as its last argument.</source>
      <translation>请以模型路径作为最后一个参数，自己运行一次。</translation>
    </message>
    <message>
      <source>Run the recipe again.</source>
      <translation>请重新运行配方。</translation>
    </message>
    <message>
      <source>Run the recipe first.</source>
      <translation>请先运行配方。</translation>
    </message>
    <message>
      <source>Run the search for the goal again.</source>
      <translation>请重新运行精度要求搜索。</translation>
    </message>
    <message>
      <source>Run time at most</source>
      <translation>耗时至多</translation>
    </message>
    <message>
      <source>Running the float model</source>
      <translation>正在运行浮点模型</translation>
    </message>
    <message>
      <source>Running your evaluator</source>
      <translation>正在运行您的评估程序</translation>
    </message>
    <message>
      <source>Runs the named layers as two halves, which halves their largest weights.</source>
      <translation>将指定的层分成两半运行，使其最大权重减半。</translation>
    </message>
    <message>
      <source>SI-SNR</source>
      <translation>SI-SNR</translation>
    </message>
    <message>
      <source>SSIM</source>
      <translation>SSIM</translation>
    </message>
    <message>
      <source>Sample rate</source>
      <translation>采样率</translation>
    </message>
    <message>
      <source>Samples</source>
      <translation>样本</translation>
    </message>
    <message>
      <source>Samples in each step.</source>
      <translation>每一步的样本数。</translation>
    </message>
    <message>
      <source>Save a part of them.</source>
      <translation>请只保存其中一部分。</translation>
    </message>
    <message>
      <source>Save each array under the name of its input.</source>
      <translation>请以对应输入的名称保存每个数组。</translation>
    </message>
    <message>
      <source>Save it again as a TensorProto.</source>
      <translation>请重新保存为 TensorProto。</translation>
    </message>
    <message>
      <source>Save it again with numpy.save.</source>
      <translation>请用 numpy.save 重新保存。</translation>
    </message>
    <message>
      <source>Save it as WAV, FLAC or OGG.</source>
      <translation>请将其保存为 WAV、FLAC 或 OGG。</translation>
    </message>
    <message>
      <source>Save it as a PNG with a palette, or with each class as a grey value.</source>
      <translation>请将其保存为带调色板的 PNG，或用灰度值表示各类别。</translation>
    </message>
    <message>
      <source>Save it as numbers or as strings.</source>
      <translation>请保存为数字或字符串。</translation>
    </message>
    <message>
      <source>Save its content to a file.</source>
      <translation>请将其内容保存为文件。</translation>
    </message>
    <message>
      <source>Save or copy it again.</source>
      <translation>请重新保存或复制。</translation>
    </message>
    <message>
      <source>Save plain numeric arrays, one file for each sample if their shapes differ.</source>
      <translation>请保存纯数值数组；若形状不同，每个样本单独一个文件。</translation>
    </message>
    <message>
      <source>Save the data as lines of JSON.</source>
      <translation>请将数据保存为每行一个 JSON。</translation>
    </message>
    <message>
      <source>Save the data in the type that the model takes.</source>
      <translation>请以模型所需的类型保存数据。</translation>
    </message>
    <message>
      <source>Save the file as UTF-8. A spreadsheet calls that 'CSV UTF-8'.</source>
      <translation>请把文件另存为 UTF-8。电子表格软件称之为“CSV UTF-8”。</translation>
    </message>
    <message>
      <source>Save the graph as PNG.</source>
      <translation>请将计算图保存为 PNG。</translation>
    </message>
    <message>
      <source>Save the labels as CSV or as .npy.</source>
      <translation>请将标签保存为 CSV 或 .npy。</translation>
    </message>
    <message>
      <source>Save the labels as a .npy file of their own.</source>
      <translation>请将标签单独保存为 .npy 文件。</translation>
    </message>
    <message>
      <source>Save the samples as %2.</source>
      <translation>请将样本保存为 %2。</translation>
    </message>
    <message>
      <source>Save the samples as .npy.</source>
      <translation>请将样本保存为 .npy 文件。</translation>
    </message>
    <message>
      <source>Save the tokenizer again, with save_pretrained.</source>
      <translation>请用 save_pretrained 重新保存分词器。</translation>
    </message>
    <message>
      <source>Saved statistics</source>
      <translation>已保存的统计数据</translation>
    </message>
    <message>
      <source>Say with options how the samples are prepared, such as --preprocess or --audio, or give finished inputs as .npz files.</source>
      <translation>请用 --preprocess 或 --audio 等选项说明样本的预处理方式，或用 .npz 文件给出处理好的输入。</translation>
    </message>
    <message>
      <source>Scale it down.</source>
      <translation>请将其缩小。</translation>
    </message>
    <message>
      <source>Schedule</source>
      <translation>学习率调度</translation>
    </message>
    <message>
      <source>Search for a model that keeps %1 dB</source>
      <translation>搜索能保持 %1 dB 的模型</translation>
    </message>
    <message>
      <source>Search for a model that loses at most %1 point</source>
      <translation>搜索最多下降 %1 个百分点的模型</translation>
    </message>
    <message>
      <source>Second</source>
      <translation>第二个</translation>
    </message>
    <message>
      <source>Seed</source>
      <translation>随机种子</translation>
    </message>
    <message>
      <source>Segmentation</source>
      <translation>分割</translation>
    </message>
    <message>
      <source>Set EQUANT_OPENVINO=none to simulate the target.</source>
      <translation>请设置 EQUANT_OPENVINO=none 来模拟该目标。</translation>
    </message>
    <message>
      <source>Set TMPDIR to a folder that exists, is writable and has room.</source>
      <translation>请将 TMPDIR 设为一个存在、可写且有足够空间的文件夹。</translation>
    </message>
    <message>
      <source>Set TMPDIR to a folder with more room.</source>
      <translation>请把 TMPDIR 设为空间更充足的文件夹。</translation>
    </message>
    <message>
      <source>Set XDG_CACHE_HOME to a writable folder.</source>
      <translation>请将 XDG_CACHE_HOME 设为可写的文件夹。</translation>
    </message>
    <message>
      <source>Several of its arrays fit the input, and '%1' was read.</source>
      <translation>其中有多个数组符合该输入，已读取“%1”。</translation>
    </message>
    <message>
      <source>Shapes and masks</source>
      <translation>形状与掩码</translation>
    </message>
    <message>
      <source>Shorten it, or allow more tokens.</source>
      <translation>请缩短它，或允许更多词元。</translation>
    </message>
    <message>
      <source>Shrinks the weights of dead and constant channels, which would otherwise set a layer's range.</source>
      <translation>缩小失效通道和恒定通道的权重，否则它们会决定整层的范围。</translation>
    </message>
    <message>
      <source>Signal</source>
      <translation>信号</translation>
    </message>
    <message>
      <source>Signed 8-bit weights and activations, which the fastest kernels on ARM need. On an x86 CPU without VNNI they overflow and give wrong results.</source>
      <translation>有符号 8 位权重和激活，ARM 上最快的算子需要它们。在不支持 VNNI 的 x86 CPU 上会溢出并给出错误结果。</translation>
    </message>
    <message>
      <source>Signed 8-bit weights for each channel and signed activations, which MNNConvert reads from the model.</source>
      <translation>逐通道的有符号 8 位权重和有符号激活，由 MNNConvert 从模型中读取。</translation>
    </message>
    <message>
      <source>Signed 8-bit weights for each channel and unsigned activations. Neighbouring weights are bounded so that no CPU overflows.</source>
      <translation>逐通道的有符号 8 位权重和无符号激活。相邻权重受到限制，因此在任何 CPU 上都不会溢出。</translation>
    </message>
    <message>
      <source>Signed 8-bit weights without a bound on their pairs. On an x86 CPU without VNNI these kernels overflow and give wrong results.</source>
      <translation>有符号 8 位权重，相邻权重之和不受限制。在不支持 VNNI 的 x86 CPU 上，这些算子会溢出并给出错误结果。</translation>
    </message>
    <message>
      <source>Signed 8-bit weights, which reach the fast kernels. Neighbouring weights are bounded so that no CPU overflows. The choice when you do not know the machine.</source>
      <translation>有符号 8 位权重，可以使用快速算子。相邻权重之和受到限制，因此在任何 CPU 上都不会溢出。不了解目标机器时请选择它。</translation>
    </message>
    <message>
      <source>Size at most</source>
      <translation>体积至多</translation>
    </message>
    <message>
      <source>Size rounding</source>
      <translation>尺寸取整</translation>
    </message>
    <message>
      <source>Smooth</source>
      <translation>平滑</translation>
    </message>
    <message>
      <source>Split channels</source>
      <translation>拆分通道</translation>
    </message>
    <message>
      <source>Split it into shorter ones.</source>
      <translation>请将其拆分为较短的录音。</translation>
    </message>
    <message>
      <source>Split layers</source>
      <translation>拆分层</translation>
    </message>
    <message>
      <source>Split the data into a folder of smaller files.</source>
      <translation>请将数据拆成多个较小的文件，放入一个文件夹。</translation>
    </message>
    <message>
      <source>Split the float model.</source>
      <translation>请拆分浮点模型。</translation>
    </message>
    <message>
      <source>Start from a checkpoint in float32, float16 or bfloat16.</source>
      <translation>请使用 float32、float16 或 bfloat16 的检查点。</translation>
    </message>
    <message>
      <source>Start from the float model, or measure this one with 'equant compare'.</source>
      <translation>请从浮点模型开始，或用“equant compare”测量此模型。</translation>
    </message>
    <message>
      <source>State</source>
      <translation>状态</translation>
    </message>
    <message>
      <source>Step|Verdict|Gain (dB)|Score (dB)|Held-out samples|Time (s)</source>
      <translation>步骤|结论|增益 (dB)|得分 (dB)|留出样本|耗时 (秒)</translation>
    </message>
    <message>
      <source>Strength</source>
      <translation>强度</translation>
    </message>
    <message>
      <source>Strides and powers are above 0, and the overlap and the confidence run from 0 to 1.</source>
      <translation>步长和指数须大于 0，重叠度和置信度须在 0 到 1 之间。</translation>
    </message>
    <message>
      <source>Subtracted from the pixels, which run from 0 to 255. Values below 1 count as shares of 255.</source>
      <translation>从像素值（0 到 255）中减去。小于 1 的值按 255 的比例计。</translation>
    </message>
    <message>
      <source>Summary|Findings|Steps|Activation ranges|Pair losses|Layers|Recipe|Versions</source>
      <translation>摘要|诊断|步骤|激活范围|层对损失|层|配方|版本</translation>
    </message>
    <message>
      <source>Switch to the target '%1'</source>
      <translation>切换到目标“%1”</translation>
    </message>
    <message>
      <source>Symmetric int8 or fp8 on the inputs of weighted layers and on skip branches, with biases in float.</source>
      <translation>带权重层的输入和跳连分支使用对称 int8 或 fp8，偏置保持浮点。</translation>
    </message>
    <message>
      <source>Symmetric, one scale for each tensor, and every scale a power of two, so that rescaling is a shift. The coarsest of the targets.</source>
      <translation>对称量化，每个张量一个缩放系数，且都是 2 的幂，因此重新缩放只需移位。这是各目标中最粗糙的一种。</translation>
    </message>
    <message>
      <source>Target</source>
      <translation>目标</translation>
    </message>
    <message>
      <source>Target '%1'. Measured on %2.</source>
      <translation>目标“%1”。测量基于 %2。</translation>
    </message>
    <message>
      <source>Task</source>
      <translation>任务</translation>
    </message>
    <message>
      <source>Tengine, int8</source>
      <translation>Tengine，int8</translation>
    </message>
    <message>
      <source>Tengine, uint8 for NPUs</source>
      <translation>Tengine，用于 NPU 的 uint8</translation>
    </message>
    <message>
      <source>Tensor, in graph order|Value|Upper end of the range|Lower end of the range</source>
      <translation>张量（按图中顺序）|数值|范围上限|范围下限</translation>
    </message>
    <message>
      <source>TensorRT, NVIDIA GPUs</source>
      <translation>TensorRT，NVIDIA GPU</translation>
    </message>
    <message>
      <source>Text recognition (CTC)</source>
      <translation>文字识别（CTC）</translation>
    </message>
    <message>
      <source>Texts are tokenized by %1, with at most %2 tokens.</source>
      <translation>文本由 %1 分词，最多 %2 个词元。</translation>
    </message>
    <message>
      <source>Texts like those that it will see give a better model, and a perplexity that means something.</source>
      <translation>使用与实际输入相似的文本，可得到更好的模型和有意义的困惑度。</translation>
    </message>
    <message>
      <source>The KL from the float model is %1, and the floor allows %2.</source>
      <translation>与浮点模型的 KL 散度为 %1，而底线只允许 %2。</translation>
    </message>
    <message>
      <source>The accuracy and the time were measured in OpenVINO.</source>
      <translation>精度和时间是在 OpenVINO 中测得的。</translation>
    </message>
    <message>
      <source>The accuracy is unmeasured, since no data was given.</source>
      <translation>由于没有提供数据，精度未测量。</translation>
    </message>
    <message>
      <source>The accuracy was measured on the calibration samples, so it is likely to flatter the model.</source>
      <translation>准确率是在校准样本上测得的，因此很可能偏高。</translation>
    </message>
    <message>
      <source>The archive is damaged: %1.</source>
      <translation>压缩包已损坏：%1。</translation>
    </message>
    <message>
      <source>The array has %1 rows, above the limit of %2 samples.</source>
      <translation>该数组有 %1 行，超过了 %2 个样本的上限。</translation>
    </message>
    <message>
      <source>The calibrator '%1' did best on the whole model.</source>
      <translation>校准器“%1”在整个模型上表现最好。</translation>
    </message>
    <message>
      <source>The checkpoint belonged to another model, data or settings, so training started anew.</source>
      <translation>检查点属于其他模型、数据或设置，因此训练已重新开始。</translation>
    </message>
    <message>
      <source>The checkpoint has no tensor '%1'.</source>
      <translation>检查点中没有张量“%1”。</translation>
    </message>
    <message>
      <source>The checkpoint has tensors that its type of model does not use: %1.</source>
      <translation>检查点中有此类模型不使用的张量：%1。</translation>
    </message>
    <message>
      <source>The class names are those of %1.</source>
      <translation>类别名称取自 %1。</translation>
    </message>
    <message>
      <source>The computer ran out of memory.</source>
      <translation>计算机内存不足。</translation>
    </message>
    <message>
      <source>The data gave no samples.</source>
      <translation>数据没有给出任何样本。</translation>
    </message>
    <message>
      <source>The demo cannot be unpacked here: %1.</source>
      <translation>无法在此处解压演示：%1。</translation>
    </message>
    <message>
      <source>The edit '%1' changes nothing, since the model is that way already.</source>
      <translation>编辑“%1”不会带来改变，因为模型已经如此。</translation>
    </message>
    <message>
      <source>The edit '%1' does not apply to a language model with packed weights.</source>
      <translation>编辑“%1”不适用于权重已打包的语言模型。</translation>
    </message>
    <message>
      <source>The edit '%1' needs a valid '%2'.</source>
      <translation>编辑“%1”需要有效的“%2”。</translation>
    </message>
    <message>
      <source>The entry '%1' unpacks to %2, above the limit of %3.</source>
      <translation>条目“%1”解压后为 %2，超过了 %3 的上限。</translation>
    </message>
    <message>
      <source>The evaluator '%1' did not end within %2 s. Its output: %3</source>
      <translation>评估程序“%1”未在 %2 秒内结束。其输出：%3</translation>
    </message>
    <message>
      <source>The evaluator '%1' ended with the status %2. Its output: %3</source>
      <translation>评估程序“%1”以状态 %2 结束。其输出：%3</translation>
    </message>
    <message>
      <source>The evaluator gave %1, which is no figure.</source>
      <translation>评估程序给出了 %1，这不是有效的数值。</translation>
    </message>
    <message>
      <source>The execution provider '%1' cannot start: %2</source>
      <translation>执行提供程序 '%1' 无法启动：%2</translation>
    </message>
    <message>
      <source>The export has 8-bit weights in blocks, so it needs ONNX Runtime 1.22 or later.</source>
      <translation>导出的模型含有分块的 8 位权重，因此需要 ONNX Runtime 1.22 或更高版本。</translation>
    </message>
    <message>
      <source>The export has opset %1, so it needs ONNX Runtime %2 or later.</source>
      <translation>导出的模型使用 opset %1，因此需要 ONNX Runtime %2 或更高版本。</translation>
    </message>
    <message>
      <source>The export is rewritten for faster kernels: %1.</source>
      <translation>导出的模型已改写，以使用更快的算子：%1。</translation>
    </message>
    <message>
      <source>The export would replace this file, in a folder that is no earlier export.</source>
      <translation>导出会覆盖此文件，而该文件夹并不是之前的导出结果。</translation>
    </message>
    <message>
      <source>The figure of %1 is within the goal of %2, but %3 samples are too few to show that it holds on others.</source>
      <translation>测得的 %1 在要求 %2 之内，但 %3 个样本太少，不足以证明它在其他样本上也成立。</translation>
    </message>
    <message>
      <source>The figures are those of the fused kernels. Other runtimes may differ; keeping this node in float avoids that.</source>
      <translation>这些数值来自融合内核。其他运行时可能不同；让此节点保持浮点即可避免。</translation>
    </message>
    <message>
      <source>The file ends too early.</source>
      <translation>文件提前结束。</translation>
    </message>
    <message>
      <source>The file holds a word and its tag on each line, but line %1 has no tag in column %2.</source>
      <translation>该文件每行是一个词及其标记，但第 %1 行的第 %2 列没有标记。</translation>
    </message>
    <message>
      <source>The file is damaged.</source>
      <translation>文件已损坏。</translation>
    </message>
    <message>
      <source>The file is empty.</source>
      <translation>文件为空。</translation>
    </message>
    <message>
      <source>The file is probably damaged; export it again.</source>
      <translation>文件可能已损坏，请重新导出。</translation>
    </message>
    <message>
      <source>The file may be cut short. Download it again.</source>
      <translation>文件可能不完整。请重新下载。</translation>
    </message>
    <message>
      <source>The filter for resizing.</source>
      <translation>缩放所用的滤波器。</translation>
    </message>
    <message>
      <source>The float model gets only %1% of these samples right, which is about what guessing gives.</source>
      <translation>浮点模型在这些样本上的正确率只有 %1%，与随机猜测相当。</translation>
    </message>
    <message>
      <source>The float model gives another result each time it runs, and the figures count that as an error of quantization.</source>
      <translation>浮点模型每次运行的结果都不同，而这些差异被计入了量化误差。</translation>
    </message>
    <message>
      <source>The float model has a chrF of only %1 on these samples.</source>
      <translation>浮点模型在这些样本上的 chrF 只有 %1。</translation>
    </message>
    <message>
      <source>The float model has an entity F1 of only %1 on these samples.</source>
      <translation>浮点模型在这些样本上的实体 F1 只有 %1。</translation>
    </message>
    <message>
      <source>The float model has an mAP of only %1 on these samples.</source>
      <translation>浮点模型在这些样本上的 mAP 只有 %1。</translation>
    </message>
    <message>
      <source>The float model is too large to be timed. On one core, the export takes %2 for a prompt of %1 tokens, and %3 for one more.</source>
      <translation>浮点模型太大，无法计时。在单核上，导出的模型处理 %1 个词元的提示需要 %2，再生成一个词元需要 %3。</translation>
    </message>
    <message>
      <source>The floor of a channel's range, as a share of the largest.</source>
      <translation>通道范围的下限，以最大范围的比例表示。</translation>
    </message>
    <message>
      <source>The folder for temporary files cannot be used: %1.</source>
      <translation>无法使用临时文件夹：%1。</translation>
    </message>
    <message>
      <source>The format '%1' cannot describe the layers in its branches, so they stay in float.</source>
      <translation>格式 '%1' 无法描述其分支中的层，因此这些层保持浮点。</translation>
    </message>
    <message>
      <source>The format '%1' describes only 8-bit integers, but '%2' is %3.</source>
      <translation>格式“%1”只能描述 8 位整数，但“%2”是 %3。</translation>
    </message>
    <message>
      <source>The frontier|Time or cost|Size|SNR (dB)|Drop (points)|Layers in float|Measured|Accurate enough|Chosen</source>
      <translation>前沿|耗时或开销|体积|信噪比（dB）|下降（点）|浮点层数|已测量|精度达标|已选用</translation>
    </message>
    <message>
      <source>The goal bounds the run time, but this model for '%1' cannot be timed on this computer.</source>
      <translation>要求中限制了耗时，但这个面向“%1”的模型无法在本机上计时。</translation>
    </message>
    <message>
      <source>The goal bounds the time, but that could not be measured against the float model's.</source>
      <translation>目标限制了时间，但无法与浮点模型对比测量。</translation>
    </message>
    <message>
      <source>The goal holds on these %1 samples, but the model was fitted to them, and they leave too little room.</source>
      <translation>要求在这 %1 个样本上成立，但模型正是按它们拟合的，而且余量太小。</translation>
    </message>
    <message>
      <source>The goal limits the drop of %1, but without labels the float model has no such figure.</source>
      <translation>目标限制了 %1 的下降，但没有标签时浮点模型没有这项指标。</translation>
    </message>
    <message>
      <source>The goal limits the drop of the task's metric, but the model's task is not known.</source>
      <translation>目标限制了任务指标的下降，但模型的任务未知。</translation>
    </message>
    <message>
      <source>The goal of %1 dB counts as missed, since there is no such figure for the outputs.</source>
      <translation>由于输出没有这项指标，%1 dB 的目标视为未达成。</translation>
    </message>
    <message>
      <source>The goal of %1 dB was missed: the worst output keeps %2 dB.</source>
      <translation>未达到 %1 dB 的要求：最差的输出为 %2 dB。</translation>
    </message>
    <message>
      <source>The goal of at most %1 of the float model's time was missed: the model takes %2.</source>
      <translation>未达到耗时至多为浮点模型的 %1 的要求：模型的耗时比例为 %2。</translation>
    </message>
    <message>
      <source>The goal of at most %1 points counts as missed, since there is no measured drop to trust.</source>
      <translation>由于没有可信的实测降幅，至多 %1 个百分点的目标视为未达成。</translation>
    </message>
    <message>
      <source>The goal of at most %1 points was missed: the drop is %2 points.</source>
      <translation>未达到最多下降 %1 个百分点的要求：实际下降 %2 个百分点。</translation>
    </message>
    <message>
      <source>The goal of at most %1 was missed: the model has %2.</source>
      <translation>未达到体积至多 %1 的要求：模型大小为 %2。</translation>
    </message>
    <message>
      <source>The goal was missed, so '%1' stays as it was, and this model is named '%2'.</source>
      <translation>未达到要求，因此“%1”保持原样，此模型命名为“%2”。</translation>
    </message>
    <message>
      <source>The held-out samples are too few to tell: %1 ± %2 dB. It helps nearly all models, so it was applied.</source>
      <translation>留出样本太少，无法判断：%1 ± %2 dB。该步骤对几乎所有模型都有帮助，因此已应用。</translation>
    </message>
    <message>
      <source>The highest rate. 0 chooses by the optimizer and the precision.</source>
      <translation>最高学习率。0 表示按优化器和精度选择。</translation>
    </message>
    <message>
      <source>The image cannot be decoded: %1.</source>
      <translation>无法解码图像：%1。</translation>
    </message>
    <message>
      <source>The image has %1 × %2 pixels, above the limit of %3 megapixels.</source>
      <translation>图像有 %1 × %2 像素，超过了 %3 百万像素的上限。</translation>
    </message>
    <message>
      <source>The images that it names under 'val' cannot be found.</source>
      <translation>找不到它在“val”下指定的图像。</translation>
    </message>
    <message>
      <source>The input '%1' does not say how many audio samples one run takes.</source>
      <translation>输入“%1”没有说明每次运行接收多少个音频采样点。</translation>
    </message>
    <message>
      <source>The input '%1' has %2 samples, but another has %3.</source>
      <translation>输入“%1”有 %2 个样本，但另一个输入有 %3 个。</translation>
    </message>
    <message>
      <source>The input '%1' has the shape %2, above the limit of %3 pixels a side.</source>
      <translation>输入 '%1' 的形状为 %2，超过了每边 %3 像素的上限。</translation>
    </message>
    <message>
      <source>The input '%1' has the shape %2, so it takes features of a recording, but nothing says which.</source>
      <translation>输入“%1”的形状为 %2，说明它接收录音的特征，但没有信息说明是哪一种。</translation>
    </message>
    <message>
      <source>The input '%1' has the shape %2, which does not take audio as '%3'.</source>
      <translation>输入“%1”的形状为 %2，不能以“%3”形式接收音频。</translation>
    </message>
    <message>
      <source>The input '%1' has the shape %2, which is not that of an image.</source>
      <translation>输入“%1”的形状为 %2，不是图像的形状。</translation>
    </message>
    <message>
      <source>The input '%1' takes %2, which cannot hold these %3 values.</source>
      <translation>输入“%1”的类型为 %2，无法容纳这些 %3 值。</translation>
    </message>
    <message>
      <source>The input to time, as in image=1x3x224x224. By default, the first sample's shape.</source>
      <translation>用于计时的输入，例如 image=1x3x224x224。默认为第一个样本的形状。</translation>
    </message>
    <message>
      <source>The key '%1' is not known.</source>
      <translation>未知的键“%1”。</translation>
    </message>
    <message>
      <source>The key '%1' stands twice in one object.</source>
      <translation>键“%1”在同一对象中出现了两次。</translation>
    </message>
    <message>
      <source>The label '%1' is none of the model's class names, although others are.</source>
      <translation>标签“%1”不是模型的类别名称，而其他标签是。</translation>
    </message>
    <message>
      <source>The label '%2' in line %1 is no relevance.</source>
      <translation>第 %1 行的标签“%2”不是相关度。</translation>
    </message>
    <message>
      <source>The label of %1 is %2, but the model has %3 classes.</source>
      <translation>%1 的标签是 %2，但模型有 %3 个类别。</translation>
    </message>
    <message>
      <source>The labels have %1 classes and the model has %2, so it is not clear which is which.</source>
      <translation>标签有 %1 个类别，而模型有 %2 个，因此无法确定对应关系。</translation>
    </message>
    <message>
      <source>The labels have %1 key points for an object, but the model gives %2.</source>
      <translation>标签中每个物体有 %1 个关键点，但模型给出 %2 个。</translation>
    </message>
    <message>
      <source>The labels in this file were not used, since the model gives no classes.</source>
      <translation>此文件中的标签未被使用，因为模型不给出类别。</translation>
    </message>
    <message>
      <source>The labels in this file were not used: %1</source>
      <translation>未使用此文件中的标签：%1</translation>
    </message>
    <message>
      <source>The labels name %1 classes, but the model has %2, so their sorted order may not be the model's.</source>
      <translation>标签中有 %1 个类别名，而模型有 %2 个类别，因此它们的排序可能与模型的不一致。</translation>
    </message>
    <message>
      <source>The labels say that '%1' has %2×%3 pixels, but it has %4×%5.</source>
      <translation>标签称“%1”有 %2×%3 像素，但实际为 %4×%5。</translation>
    </message>
    <message>
      <source>The labels seem to count from 1: the float model gets %1% right, but %2% with each label less 1.</source>
      <translation>标签似乎从 1 开始计数：浮点模型的正确率为 %1%，而每个标签减 1 后为 %2%。</translation>
    </message>
    <message>
      <source>The labels show a loss of %1 points, and the floor allows %2.</source>
      <translation>标签显示损失了 %1 点，而底线只允许 %2 点。</translation>
    </message>
    <message>
      <source>The labels were not used, since the model's first output holds no classes.</source>
      <translation>未使用标签，因为模型的第一个输出不是类别。</translation>
    </message>
    <message>
      <source>The labels' entities (%1) are none of the model's (%2).</source>
      <translation>标签中的实体（%1）都不是模型的实体（%2）。</translation>
    </message>
    <message>
      <source>The layers to run as two halves.</source>
      <translation>要拆成两半运行的层。</translation>
    </message>
    <message>
      <source>The layout's '%1' is out of range.</source>
      <translation>布局中的“%1”超出范围。</translation>
    </message>
    <message>
      <source>The manual's page on texts shows the forms that are read.</source>
      <translation>手册中关于文本的一页列出了可读取的形式。</translation>
    </message>
    <message>
      <source>The mask has %1×%2 pixels, which is not the shape of its photo, %3×%4.</source>
      <translation>掩码有 %1×%2 像素，与其照片的形状 %3×%4 不符。</translation>
    </message>
    <message>
      <source>The mask holds colours, and no class numbers.</source>
      <translation>掩码中是颜色，而不是类别编号。</translation>
    </message>
    <message>
      <source>The mean and the deviation need 1 or %1 values each.</source>
      <translation>均值和标准差各需要 1 个或 %1 个值。</translation>
    </message>
    <message>
      <source>The mean is for pixels from 0 to 255, but the deviation for pixels from 0 to 1.</source>
      <translation>均值对应 0 到 255 的像素，而标准差对应 0 到 1 的像素。</translation>
    </message>
    <message>
      <source>The messages of a conversation are joined line by line. No chat template is applied.</source>
      <translation>对话中的消息被逐行连接，未应用聊天模板。</translation>
    </message>
    <message>
      <source>The model computes in %1, but quantization starts from float32 or float16.</source>
      <translation>模型以 %1 计算，但量化须从 float32 或 float16 开始。</translation>
    </message>
    <message>
      <source>The model does not name its tags, so it is not known where an entity begins.</source>
      <translation>模型没有为标记命名，因此无法得知实体从哪里开始。</translation>
    </message>
    <message>
      <source>The model has %1 symbols, but %2 names for them are known, so its text cannot be compared with these transcripts.</source>
      <translation>模型有 %1 个符号，但已知的名称有 %2 个，因此无法将其文本与这些转写比较。</translation>
    </message>
    <message>
      <source>The model has no class for most of the labels' classes, such as: %1.</source>
      <translation>标签中的大多数类别在模型中都没有，例如：%1。</translation>
    </message>
    <message>
      <source>The model has no class for these of the labels' classes: %1.</source>
      <translation>模型没有与标签中这些类别对应的类别：%1。</translation>
    </message>
    <message>
      <source>The model has no float output to train on.</source>
      <translation>模型没有可用于训练的浮点输出。</translation>
    </message>
    <message>
      <source>The model has no layer with weights, such as Conv or MatMul, so there is nothing to quantize.</source>
      <translation>模型没有 Conv 或 MatMul 这类带权重的层，因此没有可量化的内容。</translation>
    </message>
    <message>
      <source>The model has no node named '%1'.</source>
      <translation>模型中没有名为“%1”的节点。</translation>
    </message>
    <message>
      <source>The model has no output for the layout's '%1'.</source>
      <translation>模型没有与布局中的“%1”对应的输出。</translation>
    </message>
    <message>
      <source>The model has not been quantized yet.</source>
      <translation>模型尚未量化。</translation>
    </message>
    <message>
      <source>The model is a folder, so the output has to be another folder.</source>
      <translation>模型是一个文件夹，因此输出必须是另一个文件夹。</translation>
    </message>
    <message>
      <source>The model is already quantized: it holds a %1.</source>
      <translation>模型已被量化：其中含有 %1。</translation>
    </message>
    <message>
      <source>The model is too large for gradient descent in the usual time, so its rounding errors were only compensated.</source>
      <translation>模型太大，无法在通常的时间内完成梯度下降，因此只补偿了舍入误差。</translation>
    </message>
    <message>
      <source>The model lists weights as inputs too. These %1 are constants now, and cannot be fed: %2.</source>
      <translation>模型把权重也列为了输入。以下 %1 个现已成为常量，不能再作为输入传入：%2。</translation>
    </message>
    <message>
      <source>The model seems to have an extra first class, such as a background: it gets %1% right, but %2% with each label plus 1.</source>
      <translation>模型似乎在最前面多了一个类别（例如背景）：正确率为 %1%，而每个标签加 1 后为 %2%。</translation>
    </message>
    <message>
      <source>The model sorts or selects the rows of '%1', so they were paired before they were compared. %2% found no partner, and count as errors.</source>
      <translation>模型会对“%1”的行排序或筛选，因此先配对再比较。有 %2% 未能配对，计为误差。</translation>
    </message>
    <message>
      <source>The model takes the pixels as whole numbers, from 0 to 255.</source>
      <translation>模型以 0 到 255 的整数接收像素。</translation>
    </message>
    <message>
      <source>The model's outputs have none of the built-in detectors' layouts.</source>
      <translation>模型的输出不符合任何内置的检测器布局。</translation>
    </message>
    <message>
      <source>The model's task is not clear, so it has no figure for one. It could be: %1.</source>
      <translation>模型的任务不明确，因此没有任务指标。它可能是：%1。</translation>
    </message>
    <message>
      <source>The model's tokenizer.json. By default, the one beside the model.</source>
      <translation>模型的 tokenizer.json。默认取模型旁边的那个。</translation>
    </message>
    <message>
      <source>The most layers that learn together.</source>
      <translation>最多有多少层一起学习。</translation>
    </message>
    <message>
      <source>The name of the input or output '%1' holds a line break or a blank, which this format cannot hold.</source>
      <translation>输入或输出“%1”的名称含有换行或空格，此格式无法容纳。</translation>
    </message>
    <message>
      <source>The nodes that are not quantized.</source>
      <translation>不量化的节点。</translation>
    </message>
    <message>
      <source>The operator %1 is not standard ONNX (%2 in the model). It is kept as it is, in float.</source>
      <translation>算子 %1 不是标准 ONNX 算子（模型中有 %2 个）。它将原样保留为浮点。</translation>
    </message>
    <message>
      <source>The order in which the model takes the colours.</source>
      <translation>模型接收颜色通道的顺序。</translation>
    </message>
    <message>
      <source>The other findings say why each stayed in float.</source>
      <translation>其他提示说明了各层保持浮点的原因。</translation>
    </message>
    <message>
      <source>The output '%1' cannot be compared with the float model's any more.</source>
      <translation>输出“%1”已无法与浮点模型的输出比较。</translation>
    </message>
    <message>
      <source>The output '%1' has the shape %2, which does not fit the layout's '%3'.</source>
      <translation>输出“%1”的形状为 %2，不符合布局中的“%3”。</translation>
    </message>
    <message>
      <source>The output '%1' is far larger for these samples than for all others, so its figure is mostly theirs: %2.</source>
      <translation>输出“%1”在以下样本上远大于其他样本，因此其指标主要由它们决定：%2。</translation>
    </message>
    <message>
      <source>The output '%1' is far larger for these samples than for all others: %2. With them it keeps %3 dB, and without them %4 dB, which is the figure given.</source>
      <translation>输出“%1”在以下样本上远大于其他样本：%2。计入它们时为 %3 dB，不计入时为 %4 dB，这里给出的是后者。</translation>
    </message>
    <message>
      <source>The output '%1' is unmeasured: it is empty for every sample.</source>
      <translation>输出“%1”未测量：它对每个样本都为空。</translation>
    </message>
    <message>
      <source>The output '%1' is unmeasured: its shape differs between the two models.</source>
      <translation>输出“%1”未测量：它在两个模型中的形状不同。</translation>
    </message>
    <message>
      <source>The output '%1' is unmeasured: the float model gives only NaN or infinite values there.</source>
      <translation>输出“%1”未测量：浮点模型在此只给出 NaN 或无穷大。</translation>
    </message>
    <message>
      <source>The output '%1' is unmeasured: the float model gives only zeros there, and the quantized one does not.</source>
      <translation>输出“%1”未测量：浮点模型在此只给出零，而量化模型不是。</translation>
    </message>
    <message>
      <source>The output '%1' is unmeasured: the quantized model gives NaN or infinite values where the float model does not.</source>
      <translation>输出“%1”未测量：量化模型给出了 NaN 或无穷大，而浮点模型没有。</translation>
    </message>
    <message>
      <source>The output '%1' keeps %2 dB, and the floor is %3 dB.</source>
      <translation>输出“%1”保留 %2 dB，而底线是 %3 dB。</translation>
    </message>
    <message>
      <source>The output '%1' keeps only %2 dB, so its results will differ noticeably.</source>
      <translation>输出“%1”只剩 %2 dB，因此结果会有明显差异。</translation>
    </message>
    <message>
      <source>The output has no name.</source>
      <translation>输出没有名称。</translation>
    </message>
    <message>
      <source>The output of the evaluator '%1' does not end with a line of one number: %2</source>
      <translation>评估程序“%1”的输出不是以只含一个数的行结尾：%2</translation>
    </message>
    <message>
      <source>The passes changed the float output (%1 dB), so nothing was written.</source>
      <translation>这些变换改变了浮点输出（%1 dB），因此未写入任何文件。</translation>
    </message>
    <message>
      <source>The preprocessing looks wrong: the float model gets %1% of these samples right, but %2% with the preset '%3'.</source>
      <translation>预处理似乎有误：浮点模型在这些样本上的正确率为 %1%，而使用预设“%3”时为 %2%。</translation>
    </message>
    <message>
      <source>The preprocessing may be wrong: the float model's answers are clearly surer and more varied with the preset '%1'.</source>
      <translation>预处理可能有误：使用预设“%1”时，浮点模型的结果明显更确定、更多样。</translation>
    </message>
    <message>
      <source>The project needs the checkpoint in '%1', which has changed or gone.</source>
      <translation>项目需要“%1”中的检查点，但它已更改或不存在。</translation>
    </message>
    <message>
      <source>The quantized encoder that feeds a quantized decoder. By default, the float one beside the model.</source>
      <translation>为量化解码器提供输入的量化编码器。默认使用模型旁边的浮点编码器。</translation>
    </message>
    <message>
      <source>The quotation that starts in line %1 never ends.</source>
      <translation>从第 %1 行开始的引号没有闭合。</translation>
    </message>
    <message>
      <source>The recipe holds the choices of an earlier search, so nothing was timed.</source>
      <translation>配方中已有先前搜索的选择，因此没有计时。</translation>
    </message>
    <message>
      <source>The recipe names the evaluator '%1', which was not run, since a file cannot ask for that.</source>
      <translation>配方指定了评估程序“%1”，但没有运行它，因为文件不能要求运行命令。</translation>
    </message>
    <message>
      <source>The recording is empty.</source>
      <translation>录音是空的。</translation>
    </message>
    <message>
      <source>The recording is longer than %1 minutes.</source>
      <translation>录音长度超过 %1 分钟。</translation>
    </message>
    <message>
      <source>The recording is shorter than its header says.</source>
      <translation>录音比其文件头所说的短。</translation>
    </message>
    <message>
      <source>The rounding of its table, or inside its branches, reaches the output.</source>
      <translation>其查找表或其分支内部的舍入影响到了输出。</translation>
    </message>
    <message>
      <source>The run was cut short before the final fit, so the scales rest only on the %1 samples that the steps were fitted to.</source>
      <translation>运行在最终拟合之前被中止，因此缩放系数只基于各步骤所用的 %1 个样本。</translation>
    </message>
    <message>
      <source>The run was cut short, so only the first %1 layers were fitted to the samples.</source>
      <translation>运行被提前结束，因此只有前 %1 层拟合了样本。</translation>
    </message>
    <message>
      <source>The run was cut short, so these steps did not finish: %1.</source>
      <translation>运行被提前结束，以下步骤未完成：%1。</translation>
    </message>
    <message>
      <source>The run went on from an earlier one, which had finished %1 layers.</source>
      <translation>本次运行接续了之前的一次运行，那次已完成 %1 层。</translation>
    </message>
    <message>
      <source>The runtime of '%1' is not known to have these operators: %2.</source>
      <translation>据已知情况，“%1”的运行时没有这些算子：%2。</translation>
    </message>
    <message>
      <source>The second model has no output named '%1'.</source>
      <translation>第二个模型没有名为“%1”的输出。</translation>
    </message>
    <message>
      <source>The sentence from line %1 has more than %2 words.</source>
      <translation>从第 %1 行开始的句子超过了 %2 个词。</translation>
    </message>
    <message>
      <source>The setting '%1' is out of range.</source>
      <translation>设置“%1”超出范围。</translation>
    </message>
    <message>
      <source>The shape %1 is negative or holds more than %2 elements.</source>
      <translation>形状 %1 含有负数，或元素数超过 %2。</translation>
    </message>
    <message>
      <source>The share of activations that skip their quantizer while a block learns.</source>
      <translation>块学习期间跳过量化器的激活所占的比例。</translation>
    </message>
    <message>
      <source>The share of each step that carries over to the next.</source>
      <translation>每一步延续到下一步的比例。</translation>
    </message>
    <message>
      <source>The share of the centre to keep, as in 0.875.</source>
      <translation>保留中心区域的比例，例如 0.875。</translation>
    </message>
    <message>
      <source>The share of the imbalance that moves into the weights. By default it is searched for each tensor.</source>
      <translation>转移到权重中的不均衡比例。默认为每个张量分别搜索。</translation>
    </message>
    <message>
      <source>The signal-to-noise ratio of the worst output, against the float model.</source>
      <translation>最差输出相对于浮点模型的信噪比。</translation>
    </message>
    <message>
      <source>The source file has changed or gone, so it is not known whether the checker refused that too.</source>
      <translation>源文件已更改或不存在，因此无法确定检查器是否也会拒绝它。</translation>
    </message>
    <message>
      <source>The source file is too large to run beside its import, has changed, or does not load as it is. So the figures are measured against the imported float model.</source>
      <translation>源文件太大而无法与导入的模型同时运行，或已更改，或无法原样加载。因此各项指标以导入后的浮点模型为基准。</translation>
    </message>
    <message>
      <source>The source model '%1' has changed since the project was saved. The project still holds the earlier one.</source>
      <translation>源模型“%1”在项目保存后已更改。项目中仍是较早的版本。</translation>
    </message>
    <message>
      <source>The source model is no longer at '%1'. The project holds its own copy, so the work can go on.</source>
      <translation>源模型已不在“%1”。项目中有自己的副本，因此可以继续工作。</translation>
    </message>
    <message>
      <source>The sparse weight '%1' would take %2 in full, above the limit of %3.</source>
      <translation>稀疏权重“%1”展开后需要 %2，超过了 %3 的上限。</translation>
    </message>
    <message>
      <source>The state '%1' is not an output and an input of the model.</source>
      <translation>状态“%1”不是模型的一个输出和一个输入。</translation>
    </message>
    <message>
      <source>The step '%1' failed, so it was left out. The fault is Equant's, not the model's: %2</source>
      <translation>步骤“%1”失败，已被略过。问题出在 Equant，而不是模型：%2</translation>
    </message>
    <message>
      <source>The steps were judged on only %1 samples, so their verdicts are weak.</source>
      <translation>各步骤仅在 %1 个样本上评判，因此结论不够可靠。</translation>
    </message>
    <message>
      <source>The tag %1 is none of the model's %2.</source>
      <translation>标记 %1 不在模型的 %2 个标记之中。</translation>
    </message>
    <message>
      <source>The target '%1' allows only one weight scale for each tensor.</source>
      <translation>目标“%1”只允许每个张量使用一个权重缩放系数。</translation>
    </message>
    <message>
      <source>The target '%1' cannot be timed on this computer.</source>
      <translation>无法在这台计算机上为目标平台“%1”计时。</translation>
    </message>
    <message>
      <source>The target '%1' cannot run a %2.</source>
      <translation>目标“%1”无法运行 %2。</translation>
    </message>
    <message>
      <source>The target '%1' cannot take ranges at run time.</source>
      <translation>目标“%1”不能在运行时取得范围。</translation>
    </message>
    <message>
      <source>The target '%1' does not take %2 here.</source>
      <translation>目标“%1”在此处不接受 %2。</translation>
    </message>
    <message>
      <source>The target '%1' does not take values of type %2 here.</source>
      <translation>目标“%1”在此处不接受 %2 类型的值。</translation>
    </message>
    <message>
      <source>The target '%1' has no format '%2'.</source>
      <translation>目标“%1”没有格式“%2”。</translation>
    </message>
    <message>
      <source>The target '%1' has no quantized form of this %2.</source>
      <translation>目标“%1”没有此 %2 的量化形式。</translation>
    </message>
    <message>
      <source>The target '%1' reads opsets up to %2, but this model needs opset %3.</source>
      <translation>目标“%1”最高支持 opset %2，但此模型需要 opset %3。</translation>
    </message>
    <message>
      <source>The target '%1' refuses this scale: it must be positive, finite and, where the target says so, a power of two.</source>
      <translation>目标“%1”不接受此缩放系数：它必须是有限的正数，且在目标有要求时为 2 的幂。</translation>
    </message>
    <message>
      <source>The target '%1' takes only one scale for this tensor.</source>
      <translation>目标“%1”对此张量只接受一个缩放系数。</translation>
    </message>
    <message>
      <source>The target '%1' takes only symmetric quantizers here.</source>
      <translation>目标“%1”在此处只接受对称量化器。</translation>
    </message>
    <message>
      <source>The target rounds ties '%1', and ONNX to even. Weights follow the target; an activation that falls exactly on a tie may differ by one step.</source>
      <translation>目标按“%1”舍入中间值，而 ONNX 向偶数舍入。权重遵循目标的规则；恰好落在中间值上的激活可能相差一级。</translation>
    </message>
    <message>
      <source>The task '%1' does not fit the model's outputs: %2.</source>
      <translation>任务“%1”不符合模型的输出：%2。</translation>
    </message>
    <message>
      <source>The tensor %1 has no range to start from.</source>
      <translation>张量 %1 没有可作为起点的范围。</translation>
    </message>
    <message>
      <source>The tensor '%1' does not lie in the file as its header says.</source>
      <translation>张量“%1”在文件中的位置与文件头所述不符。</translation>
    </message>
    <message>
      <source>The tensor '%1' has no quantizer that could be widened.</source>
      <translation>张量 '%1' 没有可加宽的量化器。</translation>
    </message>
    <message>
      <source>The tensor '%1' has no quantizer.</source>
      <translation>张量“%1”没有量化器。</translation>
    </message>
    <message>
      <source>The tensor '%1' has the shape %2, but config.json calls for %3.</source>
      <translation>张量“%1”的形状为 %2，但 config.json 要求 %3。</translation>
    </message>
    <message>
      <source>The tensor '%1' has the type %2.</source>
      <translation>张量“%1”的类型为 %2。</translation>
    </message>
    <message>
      <source>The tensor '%1' holds a mask or infinite values, so it stays in float.</source>
      <translation>张量“%1”含有掩码或无穷值，因此保持浮点。</translation>
    </message>
    <message>
      <source>The tensor '%1' is produced more than once.</source>
      <translation>张量“%1”被多次生成。</translation>
    </message>
    <message>
      <source>The tensor '%1' is read, but nothing produces it.</source>
      <translation>张量“%1”被读取，但没有节点生成它。</translation>
    </message>
    <message>
      <source>The time is unmeasured, since the model does not run on made-up values.</source>
      <translation>由于模型无法用虚构的值运行，耗时未测量。</translation>
    </message>
    <message>
      <source>The timing shape '%1' does not fit that input, which is %2.</source>
      <translation>计时形状“%1”与该输入不符，该输入为 %2。</translation>
    </message>
    <message>
      <source>The timing shape '%1' is not an input's name and its sizes.</source>
      <translation>计时形状“%1”不是输入名称加各维大小。</translation>
    </message>
    <message>
      <source>The token %1 lies beyond the model's %2 tokens.</source>
      <translation>词元 %1 超出了模型的 %2 个词元。</translation>
    </message>
    <message>
      <source>The tokenizer has no token for '%1', and none for what is unknown.</source>
      <translation>分词器没有“%1”的词元，也没有表示未知内容的词元。</translation>
    </message>
    <message>
      <source>The tokenizer's %1 '%2' is not supported.</source>
      <translation>不支持分词器的 %1“%2”。</translation>
    </message>
    <message>
      <source>The tokenizer's pattern '%1' cannot be used: %2.</source>
      <translation>无法使用分词器的模式“%1”：%2。</translation>
    </message>
    <message>
      <source>The values for the input '%1' include NaN.</source>
      <translation>输入“%1”的值中含有 NaN。</translation>
    </message>
    <message>
      <source>The values for the input '%1' include an infinity.</source>
      <translation>输入“%1”的值中含有无穷大。</translation>
    </message>
    <message>
      <source>The weight '%1' has the shape %2, which disagrees with its data.</source>
      <translation>权重 '%1' 的形状为 %2，与其数据不符。</translation>
    </message>
    <message>
      <source>The weight '%1' is stored at '%2', outside the model's folder.</source>
      <translation>权重“%1”存放在“%2”，位于模型文件夹之外。</translation>
    </message>
    <message>
      <source>The weight '%1' is stored in '%2', which is missing.</source>
      <translation>权重“%1”存放在“%2”中，但该文件缺失。</translation>
    </message>
    <message>
      <source>The weight '%1' lies beyond the end of '%2'.</source>
      <translation>权重“%1”超出了“%2”的末尾。</translation>
    </message>
    <message>
      <source>The weighted layers inside this %1 (%2 of them) get no fixed ranges, because the tensors of a loop cannot be observed from outside. For ONNX Runtime they get 8-bit weights, and matrix layers may take ranges at run time.</source>
      <translation>此 %1 内的带权层（共 %2 个）不使用固定范围，因为无法从外部观测循环内的张量。对于 ONNX Runtime，它们使用 8 位权重，矩阵层还可以在运行时确定范围。</translation>
    </message>
    <message>
      <source>The weights were fitted to %1 tokens.</source>
      <translation>权重已拟合到 %1 个词元。</translation>
    </message>
    <message>
      <source>The whole model computes in float, so the repairs for integers were taken back.</source>
      <translation>整个模型都以浮点计算，因此已撤销针对整数的修复。</translation>
    </message>
    <message>
      <source>The width of the tensors between the layers. dynamic takes 8 bits, and their ranges at run time. With dynamic or float, no data is needed.</source>
      <translation>层间张量的位宽。dynamic 使用 8 位，并在运行时取得范围。选择 dynamic 或 float 时不需要数据。</translation>
    </message>
    <message>
      <source>The work failed unexpectedly: %1</source>
      <translation>任务意外失败：%1</translation>
    </message>
    <message>
      <source>Their width. 'auto' chooses for each layer. A width alone holds for all layers; with an aim or a goal, it is the narrowest.</source>
      <translation>权重的位宽。“auto”会为每一层分别选择。只给位宽时，它适用于所有层；同时给出优化方向或要求时，它是最窄的位宽。</translation>
    </message>
    <message>
      <source>There are no labels, so %1 is measured against the float model's answers. It counts every change as a loss.</source>
      <translation>没有标签，因此 %1 是对照浮点模型的答案测量的。任何变化都算作损失。</translation>
    </message>
    <message>
      <source>There are no samples to train on.</source>
      <translation>没有可用于训练的样本。</translation>
    </message>
    <message>
      <source>There are only %1 samples, so ranges may miss values that real use brings.</source>
      <translation>只有 %1 个样本，因此范围可能遗漏实际使用中出现的值。</translation>
    </message>
    <message>
      <source>There are only %1 samples, which leaves none for shard %2.</source>
      <translation>只有 %1 个样本，分片 %2 分不到样本。</translation>
    </message>
    <message>
      <source>There is a label %1, but the model has only %2 classes.</source>
      <translation>存在标签 %1，但模型只有 %2 个类别。</translation>
    </message>
    <message>
      <source>There is no data for the input '%1'.</source>
      <translation>输入“%1”没有数据。</translation>
    </message>
    <message>
      <source>There is no generation_config.json beside the decoder that names its first token.</source>
      <translation>解码器旁边没有指明其第一个词元的 generation_config.json。</translation>
    </message>
    <message>
      <source>There is no preprocessing preset named '%1'.</source>
      <translation>没有名为“%1”的预处理预设。</translation>
    </message>
    <message>
      <source>There is no step named '%1'.</source>
      <translation>没有名为“%1”的步骤。</translation>
    </message>
    <message>
      <source>There is no such file or folder.</source>
      <translation>没有此文件或文件夹。</translation>
    </message>
    <message>
      <source>There is no target named '%1'.</source>
      <translation>没有名为“%1”的目标。</translation>
    </message>
    <message>
      <source>There is no tokenizer.json beside the decoder, so its text cannot be read.</source>
      <translation>解码器旁边没有 tokenizer.json，因此无法读出它的文本。</translation>
    </message>
    <message>
      <source>These are the samples themselves, and no labels for them.</source>
      <translation>这些是样本本身，而不是它们的标签。</translation>
    </message>
    <message>
      <source>These figures are simulated: the quantized graph ran literally in ONNX Runtime, not in the runtime of '%1'.</source>
      <translation>这些数值为模拟结果：量化图是在 ONNX Runtime 中逐算子运行的，而不是在“%1”的运行时中。</translation>
    </message>
    <message>
      <source>These labels are of another kind than the model's outputs: %1.</source>
      <translation>这些标签与模型的输出不是同一类：%1。</translation>
    </message>
    <message>
      <source>These labels cannot judge the task '%1'.</source>
      <translation>这些标签无法评判任务“%1”。</translation>
    </message>
    <message>
      <source>These labels fit several tasks: %1.</source>
      <translation>这些标签适用于多个任务：%1。</translation>
    </message>
    <message>
      <source>These samples feed one input, but the model has several: %1.</source>
      <translation>这些样本只能供给一个输入，但模型有多个输入：%1。</translation>
    </message>
    <message>
      <source>These samples reach %1, while all others stay within %2, so they set the ranges: %3.</source>
      <translation>以下样本达到 %1，而其他样本都不超过 %2，因此范围由它们决定：%3。</translation>
    </message>
    <message>
      <source>These statistics were collected for another model.</source>
      <translation>这些统计量是为另一个模型收集的。</translation>
    </message>
    <message>
      <source>These statistics were collected with other image preprocessing.</source>
      <translation>这些统计量是用其他图像预处理收集的。</translation>
    </message>
    <message>
      <source>These statistics were given twice, and count once.</source>
      <translation>这些统计数据被提供了两次，只计一次。</translation>
    </message>
    <message>
      <source>This ONNX Runtime has no execution provider named '%1'.</source>
      <translation>此 ONNX Runtime 没有名为 '%1' 的执行提供程序。</translation>
    </message>
    <message>
      <source>This build of the studio cannot write SVG.</source>
      <translation>此版本的工作室无法写入 SVG。</translation>
    </message>
    <message>
      <source>This computer's CPU has no VNNI, so here ONNX Runtime would give wrong results for this model.</source>
      <translation>这台计算机的 CPU 不支持 VNNI，因此 ONNX Runtime 在此运行该模型会给出错误结果。</translation>
    </message>
    <message>
      <source>This computer's times say nothing about the target, so all layers start in integers.</source>
      <translation>本机的耗时对该目标没有参考意义，因此所有层都从整数开始。</translation>
    </message>
    <message>
      <source>This data was not read, since each input has its own.</source>
      <translation>未读取此数据，因为每个输入都有自己的数据。</translation>
    </message>
    <message>
      <source>This data was not read, since the model has no input '%1'.</source>
      <translation>未读取此数据，因为模型没有输入“%1”。</translation>
    </message>
    <message>
      <source>This decoder needs its encoder, but there is no encoder_model.onnx beside it.</source>
      <translation>此解码器需要编码器，但它旁边没有 encoder_model.onnx。</translation>
    </message>
    <message>
      <source>This decoder only takes later steps, and there is no decoder_model.onnx beside it.</source>
      <translation>此解码器只处理后续步骤，而它旁边没有 decoder_model.onnx。</translation>
    </message>
    <message>
      <source>This does not apply to a language model with packed weights.</source>
      <translation>这不适用于权重已打包的语言模型。</translation>
    </message>
    <message>
      <source>This file is no training checkpoint, or it is damaged.</source>
      <translation>此文件不是训练检查点，或已损坏。</translation>
    </message>
    <message>
      <source>This folder holds no model that Optimum would export, such as model.onnx.</source>
      <translation>此文件夹中没有 Optimum 会导出的模型，例如 model.onnx。</translation>
    </message>
    <message>
      <source>This is ONNX Runtime %1, but Equant needs 1.%2 or later.</source>
      <translation>这是 ONNX Runtime %1，但 Equant 需要 1.%2 或更高版本。</translation>
    </message>
    <message>
      <source>This is a Git LFS pointer, not the file itself.</source>
      <translation>这是 Git LFS 指针，而不是文件本身。</translation>
    </message>
    <message>
      <source>This is a pipe or a device, not a file.</source>
      <translation>这是管道或设备，而不是文件。</translation>
    </message>
    <message>
      <source>This is a web page, not the model itself.</source>
      <translation>这是网页，而不是模型本身。</translation>
    </message>
    <message>
      <source>This is a workbook or an archive, not a table of text.</source>
      <translation>这是工作簿或压缩包，而不是文本表格。</translation>
    </message>
    <message>
      <source>This is no .param file of ncnn.</source>
      <translation>这不是 ncnn 的 .param 文件。</translation>
    </message>
    <message>
      <source>This is no SentencePiece model of unigrams with a vocab.json beside it.</source>
      <translation>这不是旁边带有 vocab.json 的 SentencePiece 一元模型。</translation>
    </message>
    <message>
      <source>This is no valid tokenizer.json: %1</source>
      <translation>这不是有效的 tokenizer.json：%1</translation>
    </message>
    <message>
      <source>This is not a NumPy array, or it is cut short.</source>
      <translation>这不是 NumPy 数组，或内容不完整。</translation>
    </message>
    <message>
      <source>This is not a file of Equant's statistics.</source>
      <translation>这不是 Equant 的统计量文件。</translation>
    </message>
    <message>
      <source>This is not an Equant project, or it is damaged.</source>
      <translation>这不是 Equant 项目，或已损坏。</translation>
    </message>
    <message>
      <source>This is not an ONNX model, or it is cut short.</source>
      <translation>这不是 ONNX 模型，或内容不完整。</translation>
    </message>
    <message>
      <source>This is not an ONNX tensor file.</source>
      <translation>这不是 ONNX 张量文件。</translation>
    </message>
    <message>
      <source>This is not the library of ONNX Runtime, and does not hold it.</source>
      <translation>这不是 ONNX Runtime 的库，也不包含该库。</translation>
    </message>
    <message>
      <source>This is probably a fault in Equant. Please report it, with the model if you can.</source>
      <translation>这可能是 Equant 的缺陷。请报告此问题，并尽可能附上模型。</translation>
    </message>
    <message>
      <source>This looks like a %1 file, not an ONNX model.</source>
      <translation>这看起来是 %1 文件，不是 ONNX 模型。</translation>
    </message>
    <message>
      <source>This model was quantized elsewhere, so it can only be inspected.</source>
      <translation>此模型是在别处量化的，因此只能查看。</translation>
    </message>
    <message>
      <source>This needs samples, and none were given.</source>
      <translation>此操作需要样本，但没有提供。</translation>
    </message>
    <message>
      <source>This needs the whole float model in memory, and that is too large.</source>
      <translation>这需要把整个浮点模型载入内存，而它太大了。</translation>
    </message>
    <message>
      <source>This sample has changed on disk since the run read it.</source>
      <translation>自本次运行读取之后，此样本在磁盘上已被更改。</translation>
    </message>
    <message>
      <source>Threshold</source>
      <translation>阈值</translation>
    </message>
    <message>
      <source>Time limit</source>
      <translation>时间限制</translation>
    </message>
    <message>
      <source>Time the export on its own device.</source>
      <translation>请在其目标设备上对导出的模型计时。</translation>
    </message>
    <message>
      <source>Time the layers</source>
      <translation>为各层计时</translation>
    </message>
    <message>
      <source>Time the model anew, although the recipe holds the choices of an earlier search.</source>
      <translation>即使配方中已有先前搜索的选择，也重新对模型计时。</translation>
    </message>
    <message>
      <source>Timed on %1; threads: %2; input: %3.</source>
      <translation>计时环境：%1；线程数：%2；输入：%3。</translation>
    </message>
    <message>
      <source>Times the model, and runs each part of it in integers or in float, whichever is faster.</source>
      <translation>对模型计时，并让每个部分以整数或浮点中较快的方式运行。</translation>
    </message>
    <message>
      <source>Timing each layer</source>
      <translation>正在为每一层计时</translation>
    </message>
    <message>
      <source>Timing shape</source>
      <translation>计时形状</translation>
    </message>
    <message>
      <source>Timing threads</source>
      <translation>计时线程数</translation>
    </message>
    <message>
      <source>Timing variants of the model</source>
      <translation>正在为模型的各个变体计时</translation>
    </message>
    <message>
      <source>To calibrate with the template, apply it yourself, and give the result as 'text'.</source>
      <translation>若要用模板校准，请自行应用模板，并将结果作为“text”提供。</translation>
    </message>
    <message>
      <source>To learn more, set rounding.iterations in the recipe.</source>
      <translation>如需进一步学习，请在配方中设置 rounding.iterations。</translation>
    </message>
    <message>
      <source>To measure top-1, give a table of labels.</source>
      <translation>如需测量 top-1，请提供一张标签表。</translation>
    </message>
    <message>
      <source>To read another one, save it under the name '%2'.</source>
      <translation>如需读取另一个数组，请以名称“%2”保存它。</translation>
    </message>
    <message>
      <source>Token classification</source>
      <translation>词元分类</translation>
    </message>
    <message>
      <source>Tokenize the texts yourself, and give them as .npz files.</source>
      <translation>请自行分词，并以 .npz 文件提供。</translation>
    </message>
    <message>
      <source>Tokenizer</source>
      <translation>分词器</translation>
    </message>
    <message>
      <source>Top-1 accuracy fell by %1 points.</source>
      <translation>Top-1 准确率下降了 %1 个百分点。</translation>
    </message>
    <message>
      <source>Train</source>
      <translation>训练</translation>
    </message>
    <message>
      <source>Train without labels, which takes the float model's outputs as the goal.</source>
      <translation>请不带标签训练，即以浮点模型的输出为目标。</translation>
    </message>
    <message>
      <source>Training cannot pass through this %1, which has no gradient here.</source>
      <translation>训练无法穿过此 %1，它在这里没有梯度。</translation>
    </message>
    <message>
      <source>Training diverged at step %1: the loss went from %2 to %3.</source>
      <translation>训练在第 %1 步发散：损失从 %2 变为 %3。</translation>
    </message>
    <message>
      <source>Training resumed from its checkpoint, at step %1 of %2.</source>
      <translation>训练已从检查点恢复，位于第 %1 步，共 %2 步。</translation>
    </message>
    <message>
      <source>Training saves its progress in this file, and resumes from it.</source>
      <translation>训练将进度保存到此文件，并从中恢复。</translation>
    </message>
    <message>
      <source>Trains the model through its quantizers.</source>
      <translation>带着量化器训练模型。</translation>
    </message>
    <message>
      <source>Translation or summary</source>
      <translation>翻译或摘要</translation>
    </message>
    <message>
      <source>Tries each calibrator on the whole model and keeps the best.</source>
      <translation>在整个模型上逐一尝试各校准器，并保留最好的。</translation>
    </message>
    <message>
      <source>Trying fixes for the worst layers</source>
      <translation>正在为最差的层尝试修复</translation>
    </message>
    <message>
      <source>Trying how to prepare the pixels</source>
      <translation>正在尝试像素的预处理方式</translation>
    </message>
    <message>
      <source>Trying layer splits</source>
      <translation>正在尝试拆分层</translation>
    </message>
    <message>
      <source>Turn on 'speed.remeasure' to search on this computer.</source>
      <translation>如需在这台计算机上搜索，请打开“speed.remeasure”。</translation>
    </message>
    <message>
      <source>Two outputs would be written to this one file.</source>
      <translation>两个输出会写入同一个文件。</translation>
    </message>
    <message>
      <source>Unsigned 8-bit weights and activations. They are right on every CPU, but never reach the fast kernels. Files of format version 1 mean this by 'ort'.</source>
      <translation>无符号 8 位权重和激活。它们在所有 CPU 上都正确，但无法使用快速算子。格式版本 1 的文件中的“ort”指的就是它。</translation>
    </message>
    <message>
      <source>Update Equant.</source>
      <translation>请更新 Equant。</translation>
    </message>
    <message>
      <source>Use a higher effort, or state an accuracy goal.</source>
      <translation>请提高力度，或设定精度要求。</translation>
    </message>
    <message>
      <source>Use a weight scale for each channel</source>
      <translation>为每个通道使用单独的权重缩放系数</translation>
    </message>
    <message>
      <source>Use fewer samples or threads, or lower the memory budget.</source>
      <translation>请减少样本或线程，或降低内存预算。</translation>
    </message>
    <message>
      <source>Use fewer shards.</source>
      <translation>请减少分片数。</translation>
    </message>
    <message>
      <source>Use labels</source>
      <translation>使用标签</translation>
    </message>
    <message>
      <source>Use learned rounding, which works around such nodes, or keep the layers before it in float.</source>
      <translation>请使用能绕过此类节点的学习舍入，或让它之前的层保持浮点。</translation>
    </message>
    <message>
      <source>Use only this many, picked at random; 0 uses all. When quantizing, the rest measure the accuracy.</source>
      <translation>只随机使用这么多样本；0 表示全部使用。量化时，其余样本用于测量精度。</translation>
    </message>
    <message>
      <source>Use that preset, or the values that the model was trained with.</source>
      <translation>请使用该预设，或模型训练时所用的值。</translation>
    </message>
    <message>
      <source>Use whole numbers from 0 throughout, or class names throughout.</source>
      <translation>请统一使用从 0 开始的整数，或统一使用类别名称。</translation>
    </message>
    <message>
      <source>Usual size</source>
      <translation>常用尺寸</translation>
    </message>
    <message>
      <source>Values of type %1 cannot be converted.</source>
      <translation>无法转换 %1 类型的值。</translation>
    </message>
    <message>
      <source>WER</source>
      <translation>词错误率</translation>
    </message>
    <message>
      <source>Weighs time, size and accuracy, and measures the variants that promise most.</source>
      <translation>权衡耗时、体积和精度，并测量最有希望的方案。</translation>
    </message>
    <message>
      <source>Weight scales</source>
      <translation>权重粒度</translation>
    </message>
    <message>
      <source>Weights</source>
      <translation>权重</translation>
    </message>
    <message>
      <source>Weights above this are shared out.</source>
      <translation>超过此值的权重会被分摊。</translation>
    </message>
    <message>
      <source>Weights up to %1 belonged to channels that never varied; its largest weight is now %2.</source>
      <translation>最大为 %1 的权重属于从不变化的通道；现在其最大权重为 %2。</translation>
    </message>
    <message>
      <source>What the model does, which decides the metric. 'auto' reads it off the model and the labels.</source>
      <translation>模型做什么，这决定了所用的指标。“auto”根据模型和标签判断。</translation>
    </message>
    <message>
      <source>What the model takes of a recording. 'auto' reads it off the model and its preprocessor_config.json.</source>
      <translation>模型以何种形式接收录音。“auto”根据模型及其 preprocessor_config.json 判断。</translation>
    </message>
    <message>
      <source>What they are then divided by.</source>
      <translation>随后除以此值。</translation>
    </message>
    <message>
      <source>Where OpenVINO is installed, the accuracy and the time come from running the exported file in it. Elsewhere figures are simulated.</source>
      <translation>安装了 OpenVINO 时，精度和时间来自在其中运行导出的文件。否则数据为模拟所得。</translation>
    </message>
    <message>
      <source>Where the image decides the input's size, each side is a multiple of this.</source>
      <translation>由图像决定输入尺寸时，每条边都是此数的倍数。</translation>
    </message>
    <message>
      <source>Where the model will run: a built-in name, or a .json rule file.</source>
      <translation>模型的运行平台：内置名称，或一个 .json 规则文件。</translation>
    </message>
    <message>
      <source>Whose rules place the quantizers.</source>
      <translation>按谁的规则放置量化器。</translation>
    </message>
    <message>
      <source>Width</source>
      <translation>宽度</translation>
    </message>
    <message>
      <source>With OpenVINO installed, Equant measures the model in it.</source>
      <translation>安装 OpenVINO 后，Equant 会在其中测量模型。</translation>
    </message>
    <message>
      <source>With bounds set to 'any', they are crossed exactly, at the price of a Min operator each.</source>
      <translation>将 bounds 设为“any”即可精确地跨过它们，代价是每处多一个 Min 算子。</translation>
    </message>
    <message>
      <source>With data, Equant measures it, and repairs what it can.</source>
      <translation>有了数据，Equant 就会测量精度，并尽量修复。</translation>
    </message>
    <message>
      <source>Without labels, training learns the float model's outputs.</source>
      <translation>没有标签时，训练学习浮点模型的输出。</translation>
    </message>
    <message>
      <source>Write 0 for a passage that does not fit its query, and 1 or more for one that does.</source>
      <translation>与查询不相符的段落请写 0，相符的请写 1 或更大的数。</translation>
    </message>
    <message>
      <source>Write a word and its tag on each line, with an empty line behind each sentence.</source>
      <translation>请每行写一个词及其标记，并在每个句子后面加一个空行。</translation>
    </message>
    <message>
      <source>Write it as OUTPUT=INPUT. The outputs are: %2.</source>
      <translation>请写成 OUTPUT=INPUT。现有的输出为：%2。</translation>
    </message>
    <message>
      <source>Write it as in %2=1x3x224x224, with at most %3 values in all.</source>
      <translation>请写成 %2=1x3x224x224 的形式，总共不超过 %3 个值。</translation>
    </message>
    <message>
      <source>Write one object on each line, as in {"text": "…"}.</source>
      <translation>请每行写一个对象，例如 {"text": "…"}。</translation>
    </message>
    <message>
      <source>Write the class, the centre's x and y, the width and the height, with a point for decimals.</source>
      <translation>请依次写类别、中心的 x 和 y、宽和高，小数用小数点。</translation>
    </message>
    <message>
      <source>Write the files in that order, or each as INPUT:=FILE, with spaces between them.</source>
      <translation>请按该顺序书写文件，或逐个写成 INPUT:=FILE，并以空格分隔。</translation>
    </message>
    <message>
      <source>Write the tags by their names, such as B-PER.</source>
      <translation>请用名称书写标记，例如 B-PER。</translation>
    </message>
    <message>
      <source>Writing here would overwrite an input.</source>
      <translation>写入此处会覆盖输入文件。</translation>
    </message>
    <message>
      <source>Writing the model</source>
      <translation>正在写入模型</translation>
    </message>
    <message>
      <source>Your own metric: a command that gets a model's path as its last argument, and ends its output with a line of one number, higher being better.</source>
      <translation>您自己的指标：一条命令，以模型路径作为最后一个参数，其输出的最后一行只有一个数，越大越好。</translation>
    </message>
    <message>
      <source>a drop of at most %1</source>
      <translation>下降至多 %1</translation>
    </message>
    <message>
      <source>answer F1</source>
      <translation>答案 F1</translation>
    </message>
    <message>
      <source>applied|kept|rolled back|no change</source>
      <translation>已应用|已保留|已回滚|无变化</translation>
    </message>
    <message>
      <source>as fast as float</source>
      <translation>与浮点一样快</translation>
    </message>
    <message>
      <source>at least %1 dB</source>
      <translation>至少 %1 dB</translation>
    </message>
    <message>
      <source>chrF</source>
      <translation>chrF</translation>
    </message>
    <message>
      <source>cosine</source>
      <translation>余弦相似度</translation>
    </message>
    <message>
      <source>dfq needs no data; ssd measures the loss of each candidate.</source>
      <translation>dfq 不需要数据；ssd 会测量每个候选方案的损失。</translation>
    </message>
    <message>
      <source>entity F1</source>
      <translation>实体 F1</translation>
    </message>
    <message>
      <source>evaluator</source>
      <translation>评估程序</translation>
    </message>
    <message>
      <source>exact match</source>
      <translation>完全匹配</translation>
    </message>
    <message>
      <source>fast only calibrates; balanced adds the repairs; best adds learned rounding.</source>
      <translation>“快速”只做校准；“均衡”加上各项修复；“最佳”再加上学习式舍入。</translation>
    </message>
    <message>
      <source>gptq needs no gradients. The others start from it, and learn by layer or by block.</source>
      <translation>gptq 不需要梯度。其他方法以它为起点，逐层或逐块学习。</translation>
    </message>
    <message>
      <source>grey is the pixel 114. zero is the input value 0.</source>
      <translation>grey 是像素值 114。zero 是输入值 0。</translation>
    </message>
    <message>
      <source>mAP</source>
      <translation>mAP</translation>
    </message>
    <message>
      <source>mAP of masks</source>
      <translation>掩码 mAP</translation>
    </message>
    <message>
      <source>mAP of points</source>
      <translation>关键点 mAP</translation>
    </message>
    <message>
      <source>mAP50</source>
      <translation>mAP50</translation>
    </message>
    <message>
      <source>mAP50 of masks</source>
      <translation>掩码 mAP50</translation>
    </message>
    <message>
      <source>mAP50 of points</source>
      <translation>关键点 mAP50</translation>
    </message>
    <message>
      <source>mIoU</source>
      <translation>mIoU</translation>
    </message>
    <message>
      <source>ncnn keeps them in float or picks scales of its own, so measure the accuracy of the result.</source>
      <translation>ncnn 会让它们保持浮点或自行选择缩放系数，因此请测量结果的精度。</translation>
    </message>
    <message>
      <source>ncnn, phones and small boards</source>
      <translation>ncnn，手机和小型开发板</translation>
    </message>
    <message>
      <source>neighbours kept</source>
      <translation>保留的近邻</translation>
    </message>
    <message>
      <source>no samples, so the accuracy is unmeasured</source>
      <translation>没有样本，因此精度未测量</translation>
    </message>
    <message>
      <source>perplexity</source>
      <translation>困惑度</translation>
    </message>
    <message>
      <source>pnnx has changed %1 layers or given them a kind that takes no table: %2.</source>
      <translation>pnnx 改动了 %1 个层，或把它们变成了不使用该表的类型：%2。</translation>
    </message>
    <message>
      <source>points</source>
      <translation>个百分点</translation>
    </message>
    <message>
      <source>precision</source>
      <translation>精确率</translation>
    </message>
    <message>
      <source>recall</source>
      <translation>召回率</translation>
    </message>
    <message>
      <source>same next token</source>
      <translation>下一词元相同</translation>
    </message>
    <message>
      <source>speed, as 'auto' does, gives the fastest model that is accurate enough, and size the smallest. accuracy gives the most accurate one that is as fast as with all layers in integers.</source>
      <translation>speed（与“auto”相同）给出精度达标的最快模型，size 给出最小的模型。accuracy 给出速度不低于全整数模型的最精确模型。</translation>
    </message>
    <message>
      <source>the %1 calibration samples themselves</source>
      <translation>%1 个校准样本本身</translation>
    </message>
    <message>
      <source>to</source>
      <translation>至</translation>
    </message>
    <message>
      <source>top-1</source>
      <translation>top-1</translation>
    </message>
    <message>
      <source>top-5</source>
      <translation>top-5</translation>
    </message>
    <message>
      <source>training.byType names %1, but the model has no such operator.</source>
      <translation>training.byType 指定了 %1，但模型中没有这种算子。</translation>
    </message>
    <message>
      <source>unmeasured</source>
      <translation>未测量</translation>
    </message>
  </context>
  <context>
    <name>Text</name>
    <message>
      <source>%1 h</source>
      <translation>%1 小时</translation>
    </message>
    <message>
      <source>%1 in float, and %2 now, of which %3 go into conversions.</source>
      <translation>浮点时为 %1，现在为 %2，其中 %3 用于转换。</translation>
    </message>
    <message>
      <source>%1 min</source>
      <translation>%1 分钟</translation>
    </message>
    <message>
      <source>%1 nodes</source>
      <translation>%1 个节点</translation>
    </message>
    <message>
      <source>%1 nodes, %2 layers</source>
      <translation>%1 个节点，%2 个层</translation>
    </message>
    <message>
      <source>%1 of %2 layers are quantized</source>
      <translation>%2 个层中已量化 %1 个</translation>
    </message>
    <message>
      <source>%1 s</source>
      <translation>%1 秒</translation>
    </message>
    <message>
      <source>%1 scales</source>
      <translation>%1 个缩放系数</translation>
    </message>
    <message>
      <source>%1, rank %2</source>
      <translation>%1，排名第 %2</translation>
    </message>
    <message>
      <source>%1, scale %2, zero point %3</source>
      <translation>%1，缩放系数 %2，零点 %3</translation>
    </message>
    <message>
      <source>(a change of %1 to %2, with 95% confidence)</source>
      <translation>（变化为 %1 至 %2，置信度 95%）</translation>
    </message>
    <message>
      <source>4 bits</source>
      <translation>4 位</translation>
    </message>
    <message>
      <source>A point of run %1</source>
      <translation>运行 %1 的一个点</translation>
    </message>
    <message>
      <source>A step of the pipeline has refined these weights.</source>
      <translation>流水线中的某个步骤优化过这些权重。</translation>
    </message>
    <message>
      <source>About the same</source>
      <translation>大致相同</translation>
    </message>
    <message>
      <source>Accumulated</source>
      <translation>累积</translation>
    </message>
    <message>
      <source>Accuracy (%)</source>
      <translation>准确率 (%)</translation>
    </message>
    <message>
      <source>Activation</source>
      <translation>激活函数</translation>
    </message>
    <message>
      <source>Adopt a variant</source>
      <translation>采用一个方案</translation>
    </message>
    <message>
      <source>After</source>
      <translation>均衡后</translation>
    </message>
    <message>
      <source>Against the float model: %1</source>
      <translation>对照浮点模型：%1</translation>
    </message>
    <message>
      <source>Another tool</source>
      <translation>其他工具</translation>
    </message>
    <message>
      <source>Applied</source>
      <translation>已应用</translation>
    </message>
    <message>
      <source>Arithmetic</source>
      <translation>算术</translation>
    </message>
    <message>
      <source>As it is</source>
      <translation>保持原样</translation>
    </message>
    <message>
      <source>As shown</source>
      <translation>与当前显示相同</translation>
    </message>
    <message>
      <source>Attributes</source>
      <translation>属性</translation>
    </message>
    <message>
      <source>Before equalization</source>
      <translation>均衡前</translation>
    </message>
    <message>
      <source>Blend (ssd3)</source>
      <translation>折中 (ssd3)</translation>
    </message>
    <message>
      <source>Branches</source>
      <translation>分支</translation>
    </message>
    <message>
      <source>Calibrator</source>
      <translation>校准器</translation>
    </message>
    <message>
      <source>Channel</source>
      <translation>通道</translation>
    </message>
    <message>
      <source>Chosen</source>
      <translation>选定</translation>
    </message>
    <message>
      <source>Chosen range</source>
      <translation>选定范围</translation>
    </message>
    <message>
      <source>Computes in</source>
      <translation>计算类型</translation>
    </message>
    <message>
      <source>Control flow</source>
      <translation>控制流</translation>
    </message>
    <message>
      <source>Cost (% of the float model)</source>
      <translation>开销（占浮点模型的百分比）</translation>
    </message>
    <message>
      <source>Count</source>
      <translation>计数</translation>
    </message>
    <message>
      <source>Dequantized. Its scales are kept for Restore.</source>
      <translation>已取消量化。其缩放系数已保留，可供恢复。</translation>
    </message>
    <message>
      <source>Domain</source>
      <translation>域</translation>
    </message>
    <message>
      <source>Double-click to open</source>
      <translation>双击打开</translation>
    </message>
    <message>
      <source>Drop of the metric</source>
      <translation>指标降幅</translation>
    </message>
    <message>
      <source>Each candidate is a way to rescale a pair's channels. The loss is the error of the pair's quantized result.
As it is: the loss without rescaling.
Threshold: what a candidate has to get below.
Equal weights: both layers get the same largest weight in each channel.
Lift weak: each channel grows until its weights or its values are the largest.
Lift gently: the same, by at most 2, and with the second layer in mind.
Blend: a mean of those aims, by at most 2.
Equal ranges: each channel's values fill the whole range.
Half-way: half of that.
+min: it needs a Min operator.</source>
      <translation>每个候选都是重新缩放一对层的通道的一种方式。损失是这对层量化结果的误差。
保持原样：不缩放时的损失。
阈值：候选必须低于的值。
权重相等：两层在每个通道上的最大权重相同。
提升弱通道：每个通道放大到其权重或其值成为最大为止。
温和提升：同上，但至多 2 倍，并兼顾第二层。
折中：取这些目标的平均，至多 2 倍。
范围相等：每个通道的值都填满整个范围。
一半：上述的一半。
+min：需要一个 Min 算子。</translation>
    </message>
    <message>
      <source>Embedding table</source>
      <translation>嵌入表</translation>
    </message>
    <message>
      <source>Equal ranges</source>
      <translation>范围相等</translation>
    </message>
    <message>
      <source>Equal weights (dfq)</source>
      <translation>权重相等 (dfq)</translation>
    </message>
    <message>
      <source>Equalization pair %1</source>
      <translation>均衡层对 %1</translation>
    </message>
    <message>
      <source>Equalize this pair</source>
      <translation>均衡此层对</translation>
    </message>
    <message>
      <source>Equant added this node when it read the model.</source>
      <translation>此节点是 Equant 读取模型时添加的。</translation>
    </message>
    <message>
      <source>Falls short</source>
      <translation>未达到要求</translation>
    </message>
    <message>
      <source>Faster</source>
      <translation>更快</translation>
    </message>
    <message>
      <source>File</source>
      <translation>文件</translation>
    </message>
    <message>
      <source>Float</source>
      <translation>浮点</translation>
    </message>
    <message>
      <source>From ONNX's description</source>
      <translation>来自 ONNX 的说明</translation>
    </message>
    <message>
      <source>Fused</source>
      <translation>已融合</translation>
    </message>
    <message>
      <source>Fused or not measured</source>
      <translation>已融合或未测量</translation>
    </message>
    <message>
      <source>Goal</source>
      <translation>精度要求</translation>
    </message>
    <message>
      <source>Grid</source>
      <translation>网格</translation>
    </message>
    <message>
      <source>Grid, 1 line in %1</source>
      <translation>网格，每 %1 条画 1 条</translation>
    </message>
    <message>
      <source>Group size</source>
      <translation>分组大小</translation>
    </message>
    <message>
      <source>Half-way</source>
      <translation>一半</translation>
    </message>
    <message>
      <source>IR version</source>
      <translation>IR 版本</translation>
    </message>
    <message>
      <source>Inputs</source>
      <translation>输入</translation>
    </message>
    <message>
      <source>It lies in a branch, which is edited as a whole at its If.</source>
      <translation>它位于分支内，分支只能在其 If 节点上整体编辑。</translation>
    </message>
    <message>
      <source>Iteration</source>
      <translation>迭代</translation>
    </message>
    <message>
      <source>Keep in float</source>
      <translation>保持浮点</translation>
    </message>
    <message>
      <source>Kept</source>
      <translation>已保留</translation>
    </message>
    <message>
      <source>Layer</source>
      <translation>层</translation>
    </message>
    <message>
      <source>Layer alone</source>
      <translation>单层</translation>
    </message>
    <message>
      <source>Layer, in graph order</source>
      <translation>层（按图中顺序）</translation>
    </message>
    <message>
      <source>Layers</source>
      <translation>层数</translation>
    </message>
    <message>
      <source>Learned rounding, block by block</source>
      <translation>学习舍入（逐块）</translation>
    </message>
    <message>
      <source>Lift gently (ssd2)</source>
      <translation>温和提升 (ssd2)</translation>
    </message>
    <message>
      <source>Lift weak (ssd1)</source>
      <translation>提升弱通道 (ssd1)</translation>
    </message>
    <message>
      <source>Loss</source>
      <translation>损失</translation>
    </message>
    <message>
      <source>Loss ÷ as it is</source>
      <translation>损失 ÷ 原样</translation>
    </message>
    <message>
      <source>MACs</source>
      <translation>乘加次数</translation>
    </message>
    <message>
      <source>Mean</source>
      <translation>均值</translation>
    </message>
    <message>
      <source>Measured</source>
      <translation>实测</translation>
    </message>
    <message>
      <source>Measured on %1.</source>
      <translation>测量基于 %1。</translation>
    </message>
    <message>
      <source>Metadata</source>
      <translation>元数据</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Much faster</source>
      <translation>快得多</translation>
    </message>
    <message>
      <source>Much slower than in float</source>
      <translation>比浮点慢得多</translation>
    </message>
    <message>
      <source>No change</source>
      <translation>无变化</translation>
    </message>
    <message>
      <source>Nodes</source>
      <translation>节点</translation>
    </message>
    <message>
      <source>Non-zero values</source>
      <translation>非零值</translation>
    </message>
    <message>
      <source>Normalization</source>
      <translation>归一化</translation>
    </message>
    <message>
      <source>Not measured</source>
      <translation>未测量</translation>
    </message>
    <message>
      <source>Observed</source>
      <translation>观测</translation>
    </message>
    <message>
      <source>On the validation samples</source>
      <translation>在验证样本上</translation>
    </message>
    <message>
      <source>Only weights</source>
      <translation>仅权重</translation>
    </message>
    <message>
      <source>Operators</source>
      <translation>算子</translation>
    </message>
    <message>
      <source>Opset</source>
      <translation>算子集</translation>
    </message>
    <message>
      <source>Other</source>
      <translation>其他</translation>
    </message>
    <message>
      <source>Other runs</source>
      <translation>其他运行</translation>
    </message>
    <message>
      <source>Output SNR (dB)</source>
      <translation>输出信噪比 (dB)</translation>
    </message>
    <message>
      <source>Outputs</source>
      <translation>输出</translation>
    </message>
    <message>
      <source>Pair</source>
      <translation>层对</translation>
    </message>
    <message>
      <source>Pair %1</source>
      <translation>层对 %1</translation>
    </message>
    <message>
      <source>Parameters</source>
      <translation>参数量</translation>
    </message>
    <message>
      <source>Passes through</source>
      <translation>途经</translation>
    </message>
    <message>
      <source>Point %1</source>
      <translation>点 %1</translation>
    </message>
    <message>
      <source>Pooling</source>
      <translation>池化</translation>
    </message>
    <message>
      <source>Precision</source>
      <translation>精度</translation>
    </message>
    <message>
      <source>Predicted</source>
      <translation>预测值</translation>
    </message>
    <message>
      <source>Producer</source>
      <translation>生成工具</translation>
    </message>
    <message>
      <source>Quantize</source>
      <translation>量化</translation>
    </message>
    <message>
      <source>Quantized layers</source>
      <translation>已量化的层</translation>
    </message>
    <message>
      <source>RMS</source>
      <translation>均方根</translation>
    </message>
    <message>
      <source>Range</source>
      <translation>范围</translation>
    </message>
    <message>
      <source>Read by</source>
      <translation>读取方</translation>
    </message>
    <message>
      <source>Restore</source>
      <translation>恢复量化</translation>
    </message>
    <message>
      <source>Rolled back</source>
      <translation>已回滚</translation>
    </message>
    <message>
      <source>Run %1: %2</source>
      <translation>运行 %1：%2</translation>
    </message>
    <message>
      <source>Run a step</source>
      <translation>运行一个步骤</translation>
    </message>
    <message>
      <source>Runs inside the kernel of the layer before it.</source>
      <translation>在前一层的内核中运行。</translation>
    </message>
    <message>
      <source>SNR (dB)</source>
      <translation>信噪比 (dB)</translation>
    </message>
    <message>
      <source>Same class</source>
      <translation>类别一致</translation>
    </message>
    <message>
      <source>Same largest value</source>
      <translation>最大值位置相同</translation>
    </message>
    <message>
      <source>Scale</source>
      <translation>缩放系数</translation>
    </message>
    <message>
      <source>Scale applied to each channel</source>
      <translation>各通道应用的缩放系数</translation>
    </message>
    <message>
      <source>Scales</source>
      <translation>缩放系数</translation>
    </message>
    <message>
      <source>Select a node or an edge to inspect it.</source>
      <translation>选择一个节点或一条边以查看详情。</translation>
    </message>
    <message>
      <source>Sensitivity</source>
      <translation>敏感度</translation>
    </message>
    <message>
      <source>Set a range</source>
      <translation>设置范围</translation>
    </message>
    <message>
      <source>Simulated under the target's rules, on %1.</source>
      <translation>按目标的规则模拟，基于 %1。</translation>
    </message>
    <message>
      <source>Size (MB)</source>
      <translation>体积（MB）</translation>
    </message>
    <message>
      <source>Slower</source>
      <translation>更慢</translation>
    </message>
    <message>
      <source>Split this layer</source>
      <translation>拆分此层</translation>
    </message>
    <message>
      <source>Stays in float.</source>
      <translation>保持浮点。</translation>
    </message>
    <message>
      <source>Step</source>
      <translation>步骤</translation>
    </message>
    <message>
      <source>Stored as</source>
      <translation>存储类型</translation>
    </message>
    <message>
      <source>Tensor</source>
      <translation>张量</translation>
    </message>
    <message>
      <source>Tensor, in graph order</source>
      <translation>张量（按图中顺序）</translation>
    </message>
    <message>
      <source>The %1 calibrator chose it from the samples.</source>
      <translation>由 %1 校准器根据样本选定。</translation>
    </message>
    <message>
      <source>The model</source>
      <translation>当前模型</translation>
    </message>
    <message>
      <source>The operators between them need one scale for this and %1.</source>
      <translation>它们之间的算子要求此张量与 %1 共用一个缩放系数。</translation>
    </message>
    <message>
      <source>The output's SNR with only this quantized:</source>
      <translation>仅量化此项时的输出信噪比：</translation>
    </message>
    <message>
      <source>The target fixes this range.</source>
      <translation>此范围由目标规定。</translation>
    </message>
    <message>
      <source>This is the range in the file.</source>
      <translation>这是文件中的范围。</translation>
    </message>
    <message>
      <source>This range was learned by gradient descent.</source>
      <translation>此范围由梯度下降学得。</translation>
    </message>
    <message>
      <source>Threshold</source>
      <translation>阈值</translation>
    </message>
    <message>
      <source>Time (% of the float model)</source>
      <translation>时间（占浮点模型的百分比）</translation>
    </message>
    <message>
      <source>Training</source>
      <translation>训练</translation>
    </message>
    <message>
      <source>Type</source>
      <translation>类型</translation>
    </message>
    <message>
      <source>Value</source>
      <translation>数值</translation>
    </message>
    <message>
      <source>Values</source>
      <translation>数值</translation>
    </message>
    <message>
      <source>Weight</source>
      <translation>权重</translation>
    </message>
    <message>
      <source>Weight, in steps of its grid</source>
      <translation>权重，以网格的级为单位</translation>
    </message>
    <message>
      <source>Weights</source>
      <translation>权重</translation>
    </message>
    <message>
      <source>Weights left in float</source>
      <translation>保持浮点的权重</translation>
    </message>
    <message>
      <source>Winner</source>
      <translation>胜出者</translation>
    </message>
    <message>
      <source>Written by</source>
      <translation>写入方</translation>
    </message>
    <message>
      <source>You set this range.</source>
      <translation>此范围由您设定。</translation>
    </message>
    <message>
      <source>Zero point</source>
      <translation>零点</translation>
    </message>
    <message>
      <source>Zeros</source>
      <translation>零值占比</translation>
    </message>
    <message>
      <source>added by Equant</source>
      <translation>由 Equant 添加</translation>
    </message>
    <message>
      <source>and %1 more</source>
      <translation>以及另外 %1 个</translation>
    </message>
    <message>
      <source>at most %1</source>
      <translation>至多 %1</translation>
    </message>
    <message>
      <source>at most %1 of the time</source>
      <translation>耗时比例至多 %1</translation>
    </message>
    <message>
      <source>edits: %1</source>
      <translation>编辑：%1</translation>
    </message>
    <message>
      <source>exact</source>
      <translation>无误差</translation>
    </message>
    <message>
      <source>graph of %1 nodes</source>
      <translation>含 %1 个节点的图</translation>
    </message>
    <message>
      <source>int8, ranges at run time</source>
      <translation>int8，运行时取范围</translation>
    </message>
    <message>
      <source>int8, with ranges taken at run time</source>
      <translation>int8，范围在运行时确定</translation>
    </message>
    <message>
      <source>none applied</source>
      <translation>未应用</translation>
    </message>
    <message>
      <source>opset %1</source>
      <translation>算子集 %1</translation>
    </message>
    <message>
      <source>opset %1, %2 nodes</source>
      <translation>算子集 %1，%2 个节点</translation>
    </message>
    <message>
      <source>too little to trust</source>
      <translation>太小，不可信</translation>
    </message>
    <message>
      <source>unmeasured</source>
      <translation>未测量</translation>
    </message>
    <message>
      <source>within chance</source>
      <translation>在偶然范围内</translation>
    </message>
    <message>
      <source>worst %1</source>
      <translation>最差 %1</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::ChoiceCards</name>
    <message>
      <source>%1 (recommended)</source>
      <translation>%1（推荐）</translation>
    </message>
    <message>
      <source>%1 loses %2</source>
      <translation>%1 下降 %2</translation>
    </message>
    <message>
      <source>%1 of the float model's cost</source>
      <translation>浮点模型代价的 %1</translation>
    </message>
    <message>
      <source>%1 of the float model's time</source>
      <translation>浮点模型时间的 %1</translation>
    </message>
    <message>
      <source>%1: measured once chosen</source>
      <translation>%1：选中后测量</translation>
    </message>
    <message>
      <source>Fastest</source>
      <translation>最快</translation>
    </message>
    <message>
      <source>Most accurate</source>
      <translation>最准确</translation>
    </message>
    <message>
      <source>Smallest</source>
      <translation>最小</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::ChoiceDetails</name>
    <message>
      <source>Alone</source>
      <translation>单独</translation>
    </message>
    <message>
      <source>Answers</source>
      <translation>回答</translation>
    </message>
    <message>
      <source>Form</source>
      <translation>形式</translation>
    </message>
    <message>
      <source>Layer</source>
      <translation>层</translation>
    </message>
    <message>
      <source>Layers</source>
      <translation>层数</translation>
    </message>
    <message>
      <source>Running both on the samples…</source>
      <translation>正在用样本运行两者…</translation>
    </message>
    <message>
      <source>Select two points of the frontier to see where their answers differ.</source>
      <translation>选择前沿上的两个点，即可查看它们的回答有何不同。</translation>
    </message>
    <message>
      <source>They differ most on: %1</source>
      <translation>差异最大的样本：%1</translation>
    </message>
    <message>
      <source>This model has no answers to show.</source>
      <translation>此模型没有可显示的回答。</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::DataPage</name>
    <message>
      <source>%1 samples.</source>
      <translation>%1 个样本。</translation>
    </message>
    <message>
      <source>A folder of images, audio or arrays, or a file of texts</source>
      <translation>图像、音频或数组的文件夹，或文本文件</translation>
    </message>
    <message>
      <source>A folder, or one .npy</source>
      <translation>文件夹，或单个 .npy</translation>
    </message>
    <message>
      <source>A size of 0 is read off the model. Each pixel, from 0 to 255, becomes (pixel − mean) ÷ deviation.</source>
      <translation>尺寸为 0 时从模型读取。每个像素（0 到 255）变为 (像素 − 均值) ÷ 标准差。</translation>
    </message>
    <message>
      <source>Add more samples</source>
      <translation>添加更多样本</translation>
    </message>
    <message>
      <source>Checking the samples…</source>
      <translation>正在检查样本…</translation>
    </message>
    <message>
      <source>Choose a hundred or more samples like those that the model will see. They appear here as the model gets them.</source>
      <translation>请选择一百个以上与实际输入相似的样本。它们会按模型接收到的样子显示在这里。</translation>
    </message>
    <message>
      <source>Choose the samples.</source>
      <translation>请选择样本。</translation>
    </message>
    <message>
      <source>Evaluation labels</source>
      <translation>评估标签</translation>
    </message>
    <message>
      <source>Evaluation samples</source>
      <translation>评估样本</translation>
    </message>
    <message>
      <source>Go on without data, with dynamic ranges</source>
      <translation>不用数据，以动态范围继续</translation>
    </message>
    <message>
      <source>Labels</source>
      <translation>标签</translation>
    </message>
    <message>
      <source>Labels (*.csv *.tsv *.txt *.npy *.npz *.json *.yaml *.yml)</source>
      <translation>标签 (*.csv *.tsv *.txt *.npy *.npz *.json *.yaml *.yml)</translation>
    </message>
    <message>
      <source>More samples</source>
      <translation>更多样本</translation>
    </message>
    <message>
      <source>Optional: a table, COCO JSON, or a folder</source>
      <translation>可选：表格、COCO JSON 或文件夹</translation>
    </message>
    <message>
      <source>Optional: only to measure accuracy</source>
      <translation>可选：仅用于测量准确率</translation>
    </message>
    <message>
      <source>Or, for the input %1</source>
      <translation>或者，为输入 %1 单独指定</translation>
    </message>
    <message>
      <source>Running the float model on some samples…</source>
      <translation>正在部分样本上运行浮点模型…</translation>
    </message>
    <message>
      <source>Samples</source>
      <translation>样本</translation>
    </message>
    <message>
      <source>Samples (*.npy *.npz *.raw *.txt *.csv *.tsv *.jsonl *.json *.conll *.wav *.flac *.ogg *.yaml *.yml)</source>
      <translation>样本 (*.npy *.npz *.raw *.txt *.csv *.tsv *.jsonl *.json *.conll *.wav *.flac *.ogg *.yaml *.yml)</translation>
    </message>
    <message>
      <source>Show its details</source>
      <translation>显示详细设置</translation>
    </message>
    <message>
      <source>Show the settings for text, audio and state</source>
      <translation>显示文本、音频和状态的设置</translation>
    </message>
    <message>
      <source>Task: %1.</source>
      <translation>任务：%1。</translation>
    </message>
    <message>
      <source>The data is right; go on anyway</source>
      <translation>数据无误，仍然继续</translation>
    </message>
    <message>
      <source>The data looks wrong. Correct it, or confirm it.</source>
      <translation>数据似乎有误。请更正或确认。</translation>
    </message>
    <message>
      <source>The float model gets %1 of %2 right.</source>
      <translation>浮点模型在 %2 个样本上的正确率为 %1。</translation>
    </message>
    <message>
      <source>The float model's %1 on %2 of them is %3.</source>
      <translation>浮点模型在其中 %2 个上的 %1 为 %3。</translation>
    </message>
    <message>
      <source>These samples cannot be used.</source>
      <translation>这些样本无法使用。</translation>
    </message>
    <message>
      <source>Use the preset %1</source>
      <translation>使用预设 %1</translation>
    </message>
    <message>
      <source>What does this model do? If you choose nothing, only its signal-to-noise ratio is measured.</source>
      <translation>这个模型做什么？如果不选择，则只测量其信噪比。</translation>
    </message>
    <message>
      <source>Without data, the accuracy stays unmeasured.</source>
      <translation>没有数据时，精度无法测量。</translation>
    </message>
    <message>
      <source>Without data, the model writes its own samples.</source>
      <translation>没有数据时，模型会自己生成样本。</translation>
    </message>
    <message>
      <source>as the model's files or the labels say</source>
      <translation>按模型文件或标签确定</translation>
    </message>
    <message>
      <source>automatic</source>
      <translation>自动</translation>
    </message>
    <message>
      <source>class %1, %2</source>
      <translation>类别 %1，%2</translation>
    </message>
    <message>
      <source>label %1</source>
      <translation>标签 %1</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::EditActions</name>
    <message>
      <source>Activations</source>
      <translation>激活</translation>
    </message>
    <message>
      <source>Calibrator</source>
      <translation>校准器</translation>
    </message>
    <message>
      <source>Dequantize the whole graph</source>
      <translation>取消整个图的量化</translation>
    </message>
    <message>
      <source>Equalize this pair</source>
      <translation>均衡此层对</translation>
    </message>
    <message>
      <source>Keep in float</source>
      <translation>保持浮点</translation>
    </message>
    <message>
      <source>Restore</source>
      <translation>恢复量化</translation>
    </message>
    <message>
      <source>Restore the whole graph</source>
      <translation>恢复整个图的量化</translation>
    </message>
    <message>
      <source>Split this layer</source>
      <translation>拆分此层</translation>
    </message>
    <message>
      <source>Weights</source>
      <translation>权重</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::EditsPanel</name>
    <message>
      <source>Clear a box to switch that edit off.</source>
      <translation>取消勾选即可关闭该编辑。</translation>
    </message>
    <message>
      <source>Remove</source>
      <translation>移除</translation>
    </message>
    <message>
      <source>Remove an edit</source>
      <translation>移除编辑</translation>
    </message>
    <message>
      <source>Switch an edit</source>
      <translation>开关编辑</translation>
    </message>
    <message>
      <source>The edits that you make are listed here.</source>
      <translation>你所做的编辑会列在这里。</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::EffortPage</name>
    <message>
      <source>Accuracy</source>
      <translation>准确度</translation>
    </message>
    <message>
      <source>Also learns how to round each weight. Worth the time for small models and for 4-bit weights.</source>
      <translation>还会学习每个权重的舍入方式。对小模型和 4 位权重值得花这些时间。</translation>
    </message>
    <message>
      <source>Also repairs the model, by equalizing its layers and correcting their biases. Each repair is kept only if it helps.</source>
      <translation>还会通过均衡各层、校正偏置来修复模型。每项修复只在有效时才保留。</translation>
    </message>
    <message>
      <source>Balanced</source>
      <translation>平衡</translation>
    </message>
    <message>
      <source>Best</source>
      <translation>最佳</translation>
    </message>
    <message>
      <source>Effort</source>
      <translation>力度</translation>
    </message>
    <message>
      <source>Fast</source>
      <translation>快速</translation>
    </message>
    <message>
      <source>Goal</source>
      <translation>精度要求</translation>
    </message>
    <message>
      <source>Only measures the ranges. Often enough for large, robust models.</source>
      <translation>只测量范围。对稳健的大模型通常已经足够。</translation>
    </message>
    <message>
      <source>Optional. Without a goal, each output keeps 20 dB, at which the error is a tenth of its size. Each further 20 dB divides the error by ten again.</source>
      <translation>可选。没有要求时，每个输出保留 20 dB，此时误差为其大小的十分之一。每多 20 dB，误差再缩小到十分之一。</translation>
    </message>
    <message>
      <source>Size</source>
      <translation>大小</translation>
    </message>
    <message>
      <source>Speed</source>
      <translation>速度</translation>
    </message>
    <message>
      <source>The fastest model that is accurate enough. It is timed on this computer.</source>
      <translation>精度达标的最快模型。在本机上计时。</translation>
    </message>
    <message>
      <source>The most accurate model that is as fast as with all layers in integers.</source>
      <translation>速度不低于全整数模型的最精确模型。</translation>
    </message>
    <message>
      <source>The smallest model that is accurate enough, with 4-bit weights where they do.</source>
      <translation>精度达标的最小模型，在可行之处使用 4 位权重。</translation>
    </message>
    <message>
      <source>This model has no metric to lose points of, so state its goal in dB.</source>
      <translation>此模型没有可按百分点衡量的指标，请以 dB 给出目标。</translation>
    </message>
    <message>
      <source>What matters most?</source>
      <translation>什么最重要？</translation>
    </message>
    <message>
      <source>about %1</source>
      <translation>约 %1</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::ExhibitView</name>
    <message>
      <source>Score above %1</source>
      <translation>分数高于 %1</translation>
    </message>
    <message>
      <source>The least score of a box</source>
      <translation>框的最低分数</translation>
    </message>
    <message>
      <source>The wheel zooms, dragging pans, and a double click shows everything.</source>
      <translation>滚轮缩放，拖动平移，双击显示全部。</translation>
    </message>
    <message>
      <source>Where the float picture ends and the quantized one begins</source>
      <translation>浮点图像与量化图像的分界位置</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::ExportPage</name>
    <message>
      <source>Also write a report</source>
      <translation>同时生成报告</translation>
    </message>
    <message>
      <source>Copy</source>
      <translation>复制</translation>
    </message>
    <message>
      <source>How to load it</source>
      <translation>如何加载</translation>
    </message>
    <message>
      <source>Name a file that ends in .onnx.</source>
      <translation>请指定以 .onnx 结尾的文件。</translation>
    </message>
    <message>
      <source>ONNX model (*.onnx)</source>
      <translation>ONNX 模型 (*.onnx)</translation>
    </message>
    <message>
      <source>That folder does not exist, or cannot be written.</source>
      <translation>该文件夹不存在或不可写。</translation>
    </message>
    <message>
      <source>That would overwrite the float model.</source>
      <translation>这会覆盖浮点模型。</translation>
    </message>
    <message>
      <source>The same from the command line</source>
      <translation>等效的命令行</translation>
    </message>
    <message>
      <source>This file exists, and will be replaced.</source>
      <translation>此文件已存在，将被替换。</translation>
    </message>
    <message>
      <source>Writing and verifying…</source>
      <translation>正在写入并验证…</translation>
    </message>
    <message>
      <source>Written:</source>
      <translation>已写入：</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::FeaturesPanel</name>
    <message>
      <source>%1, up to ±%2</source>
      <translation>%1，最大 ±%2</translation>
    </message>
    <message>
      <source>%1: none for this tensor</source>
      <translation>%1：此张量没有</translation>
    </message>
    <message>
      <source>Difference</source>
      <translation>差异</translation>
    </message>
    <message>
      <source>Float</source>
      <translation>浮点</translation>
    </message>
    <message>
      <source>From channel</source>
      <translation>起始通道</translation>
    </message>
    <message>
      <source>Quantized</source>
      <translation>量化后</translation>
    </message>
    <message>
      <source>Run the pipeline on some data to see a sample's feature maps.</source>
      <translation>用一些数据运行流水线，即可查看样本的特征图。</translation>
    </message>
    <message>
      <source>Sample</source>
      <translation>样本</translation>
    </message>
    <message>
      <source>Select a node or an edge to see its values for a sample.</source>
      <translation>选择一个节点或一条边，查看它在某个样本上的值。</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::FindingsPanel</name>
    <message>
      <source>Nothing needs your attention.</source>
      <translation>没有需要注意的问题。</translation>
    </message>
    <message>
      <source>Open a model to inspect it.</source>
      <translation>打开模型以查看详情。</translation>
    </message>
    <message>
      <source>Select the %1 nodes</source>
      <translation>选择这 %1 个节点</translation>
    </message>
    <message>
      <source>Select the node</source>
      <translation>选中该节点</translation>
    </message>
    <message>
      <source>Split a layer</source>
      <translation>拆分层</translation>
    </message>
    <message>
      <source>Split it</source>
      <translation>拆分</translation>
    </message>
    <message>
      <source>Splitting %1 gains %2, and costs %3 more MACs.</source>
      <translation>拆分 %1 可提升 %2，代价是增加 %3 次乘加。</translation>
    </message>
    <message>
      <source>The report lists %1 more.</source>
      <translation>另有 %1 项，请见报告。</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::FixesPanel</name>
    <message>
      <source>A language model's bits go where they help most. For more accuracy, pick another point of the frontier.</source>
      <translation>语言模型的位数已分配到最有用的地方。若要更高精度，请选择前沿上的另一个点。</translation>
    </message>
    <message>
      <source>Each was measured without the others, on the held-out samples.</source>
      <translation>每一项都是在留出样本上单独测量的。</translation>
    </message>
    <message>
      <source>Find fixes</source>
      <translation>查找修复</translation>
    </message>
    <message>
      <source>Gain %1 dB · time %2 · size %3</source>
      <translation>增益 %1 dB · 时间 %2 · 大小 %3</translation>
    </message>
    <message>
      <source>No fix for a single layer helps. Try a higher effort, or state a goal.</source>
      <translation>针对单个层的修复都没有帮助。请尝试更高的力度，或设定一个目标。</translation>
    </message>
    <message>
      <source>Open a model to inspect it.</source>
      <translation>打开模型以查看详情。</translation>
    </message>
    <message>
      <source>Select the node</source>
      <translation>选中该节点</translation>
    </message>
    <message>
      <source>The fixes appear here once they are measured.</source>
      <translation>修复方法测量完成后会显示在这里。</translation>
    </message>
    <message>
      <source>Which layers harm the output most, why, and what would help?</source>
      <translation>哪些层对输出损害最大，原因是什么，怎样才有帮助？</translation>
    </message>
    <message>
      <source>unmeasured</source>
      <translation>未测量</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::FrontierPanel</name>
    <message>
      <source>A click picks a point, and Ctrl+click compares another with it.</source>
      <translation>单击选择一个点，Ctrl+单击可与另一个点比较。</translation>
    </message>
    <message>
      <source>Against cost</source>
      <translation>按开销</translation>
    </message>
    <message>
      <source>Against size</source>
      <translation>对比体积</translation>
    </message>
    <message>
      <source>Against time</source>
      <translation>对比时间</translation>
    </message>
    <message>
      <source>Confirming the point…</source>
      <translation>正在确认该点…</translation>
    </message>
    <message>
      <source>Cost</source>
      <translation>开销</translation>
    </message>
    <message>
      <source>Drop</source>
      <translation>降幅</translation>
    </message>
    <message>
      <source>From the least to the most accurate point</source>
      <translation>从最不准确的点到最准确的点</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Output SNR</source>
      <translation>输出信噪比</translation>
    </message>
    <message>
      <source>Ranking the quantizers. Each variant appears here as it is run.</source>
      <translation>正在为量化器排序。每个方案运行后会显示在这里。</translation>
    </message>
    <message>
      <source>Run the recipe. The models that you could ship appear here, and a click picks one.</source>
      <translation>请运行配方。可交付的模型会显示在这里，单击即可选择。</translation>
    </message>
    <message>
      <source>Searching. Variants run so far: %1</source>
      <translation>正在搜索。已运行的方案数：%1</translation>
    </message>
    <message>
      <source>Size</source>
      <translation>大小</translation>
    </message>
    <message>
      <source>The search was cut short.</source>
      <translation>搜索被提前结束。</translation>
    </message>
    <message>
      <source>The variants appear here once the repairs are done.</source>
      <translation>修复完成后，各方案会显示在这里。</translation>
    </message>
    <message>
      <source>Time</source>
      <translation>耗时</translation>
    </message>
    <message>
      <source>Timing variants of the model.</source>
      <translation>正在为模型的各个变体计时。</translation>
    </message>
    <message>
      <source>Use its recipe</source>
      <translation>使用其配方</translation>
    </message>
    <message>
      <source>With automatic widths or a goal, a run gives more points to pick from.</source>
      <translation>使用自动位宽或设定目标后，运行会给出更多可选的点。</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::GoalEditor</name>
    <message>
      <source>s</source>
      <translation>秒</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::GraphPanel</name>
    <message>
      <source>Accumulated error</source>
      <translation>累积误差</translation>
    </message>
    <message>
      <source>Actual size</source>
      <translation>实际大小</translation>
    </message>
    <message>
      <source>Equalization pair</source>
      <translation>均衡层对</translation>
    </message>
    <message>
      <source>Find…</source>
      <translation>查找…</translation>
    </message>
    <message>
      <source>Fit to window</source>
      <translation>适应窗口</translation>
    </message>
    <message>
      <source>Fold all modules</source>
      <translation>折叠所有模块</translation>
    </message>
    <message>
      <source>Fold this module, or leave this body</source>
      <translation>折叠此模块，或离开此子图</translation>
    </message>
    <message>
      <source>Layer error</source>
      <translation>单层误差</translation>
    </message>
    <message>
      <source>Laying out…</source>
      <translation>正在布局…</translation>
    </message>
    <message>
      <source>Measure the sensitivity</source>
      <translation>测量敏感度</translation>
    </message>
    <message>
      <source>Operator kind</source>
      <translation>算子类别</translation>
    </message>
    <message>
      <source>Precision</source>
      <translation>精度</translation>
    </message>
    <message>
      <source>Sensitivity</source>
      <translation>敏感度</translation>
    </message>
    <message>
      <source>Show attributes</source>
      <translation>显示属性</translation>
    </message>
    <message>
      <source>Show names</source>
      <translation>显示名称</translation>
    </message>
    <message>
      <source>Show the file's own graph</source>
      <translation>显示文件自身的计算图</translation>
    </message>
    <message>
      <source>Show the modules</source>
      <translation>显示模块</translation>
    </message>
    <message>
      <source>Show weights</source>
      <translation>显示权重</translation>
    </message>
    <message>
      <source>Time</source>
      <translation>耗时</translation>
    </message>
    <message>
      <source>Time the layers</source>
      <translation>为各层计时</translation>
    </message>
    <message>
      <source>Unfold all modules</source>
      <translation>展开所有模块</translation>
    </message>
    <message>
      <source>What the colours show</source>
      <translation>颜色的含义</translation>
    </message>
    <message>
      <source>Zoom in</source>
      <translation>放大</translation>
    </message>
    <message>
      <source>Zoom out</source>
      <translation>缩小</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::GraphSearch</name>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Name</source>
      <translation>名称</translation>
    </message>
    <message>
      <source>Name, type or shape</source>
      <translation>名称、类型或形状</translation>
    </message>
    <message>
      <source>Nodes</source>
      <translation>节点</translation>
    </message>
    <message>
      <source>Tensors</source>
      <translation>张量</translation>
    </message>
    <message>
      <source>Type</source>
      <translation>类型</translation>
    </message>
    <message>
      <source>Weights</source>
      <translation>权重</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::GraphView</name>
    <message>
      <source>Graph</source>
      <translation>计算图</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::Inspector</name>
    <message>
      <source>Open a model to inspect it.</source>
      <translation>打开模型以查看详情。</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::JobBar</name>
    <message>
      <source>Finishing…</source>
      <translation>正在收尾…</translation>
    </message>
    <message>
      <source>Stop</source>
      <translation>停止</translation>
    </message>
    <message>
      <source>Stop and keep the best so far</source>
      <translation>停止并保留目前最好的结果</translation>
    </message>
    <message>
      <source>Stops the job, and changes nothing.</source>
      <translation>停止任务，不做任何更改。</translation>
    </message>
    <message>
      <source>about %1 left</source>
      <translation>剩余约 %1</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::LayersPanel</name>
    <message>
      <source>Accumulated</source>
      <translation>累积</translation>
    </message>
    <message>
      <source>All layers lie inside branches. The Sensitivity view measures those as a whole.</source>
      <translation>所有层都位于分支内。“敏感度”视图会将分支作为整体来测量。</translation>
    </message>
    <message>
      <source>Alone</source>
      <translation>单独</translation>
    </message>
    <message>
      <source>CSV table (*.csv)</source>
      <translation>CSV 表格 (*.csv)</translation>
    </message>
    <message>
      <source>Choose Quantize › Measure the layers to see which lose the most.</source>
      <translation>选择“量化 › 测量各层”，查看哪些层损失最大。</translation>
    </message>
    <message>
      <source>Clipped</source>
      <translation>被截断</translation>
    </message>
    <message>
      <source>Compare it with its float model to see which layers lose the most.</source>
      <translation>与其浮点模型比较，即可看到哪些层损失最大。</translation>
    </message>
    <message>
      <source>Export CSV…</source>
      <translation>导出 CSV…</translation>
    </message>
    <message>
      <source>Export the layer errors</source>
      <translation>导出各层误差</translation>
    </message>
    <message>
      <source>Filter</source>
      <translation>筛选</translation>
    </message>
    <message>
      <source>Layer</source>
      <translation>层</translation>
    </message>
    <message>
      <source>Measuring the layers…</source>
      <translation>正在测量各层…</translation>
    </message>
    <message>
      <source>Precision</source>
      <translation>精度</translation>
    </message>
    <message>
      <source>Run the pipeline to see which layers lose the most.</source>
      <translation>运行流水线，查看哪些层损失最大。</translation>
    </message>
    <message>
      <source>Type</source>
      <translation>类型</translation>
    </message>
    <message>
      <source>Without data, the accuracy stays unmeasured.</source>
      <translation>没有数据时，精度无法测量。</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::MainWindow</name>
    <message>
      <source>%1 was quantized elsewhere, from %2.</source>
      <translation>%1 是在别处由 %2 量化而来的。</translation>
    </message>
    <message>
      <source>&amp;Edit</source>
      <translation>编辑(&amp;E)</translation>
    </message>
    <message>
      <source>&amp;File</source>
      <translation>文件(&amp;F)</translation>
    </message>
    <message>
      <source>&amp;Help</source>
      <translation>帮助(&amp;H)</translation>
    </message>
    <message>
      <source>&amp;Quantize</source>
      <translation>量化(&amp;Q)</translation>
    </message>
    <message>
      <source>&amp;View</source>
      <translation>视图(&amp;V)</translation>
    </message>
    <message>
      <source>About Equant</source>
      <translation>关于 Equant</translation>
    </message>
    <message>
      <source>As the system</source>
      <translation>跟随系统</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Choose data…</source>
      <translation>选择数据…</translation>
    </message>
    <message>
      <source>Choose its float model…</source>
      <translation>选择其浮点模型…</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Compare</source>
      <translation>比较</translation>
    </message>
    <message>
      <source>Compare two models…</source>
      <translation>比较两个模型…</translation>
    </message>
    <message>
      <source>Copy the lines</source>
      <translation>复制这些行</translation>
    </message>
    <message>
      <source>Dark</source>
      <translation>深色</translation>
    </message>
    <message>
      <source>Data</source>
      <translation>数据</translation>
    </message>
    <message>
      <source>Discard</source>
      <translation>放弃</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>Done</source>
      <translation>完成</translation>
    </message>
    <message>
      <source>Equant %1, a studio that quantizes ONNX models.

It uses Qt %2, ONNX Runtime and QCustomPlot. QCustomPlot is under the GPL, and so is this program, which links it.</source>
      <translation>Equant %1，ONNX 模型量化工作室。

它使用了 Qt %2、ONNX Runtime 和 QCustomPlot。QCustomPlot 采用 GPL 许可，本程序链接了它，因此同样适用 GPL。</translation>
    </message>
    <message>
      <source>Equant project (*.equant)</source>
      <translation>Equant 项目 (*.equant)</translation>
    </message>
    <message>
      <source>Export</source>
      <translation>导出</translation>
    </message>
    <message>
      <source>Export a report…</source>
      <translation>导出报告…</translation>
    </message>
    <message>
      <source>Export the earlier model</source>
      <translation>导出先前的模型</translation>
    </message>
    <message>
      <source>Export the graph as an image…</source>
      <translation>将计算图导出为图像…</translation>
    </message>
    <message>
      <source>Export the model…</source>
      <translation>导出模型…</translation>
    </message>
    <message>
      <source>Find fixes</source>
      <translation>查找修复</translation>
    </message>
    <message>
      <source>From a model and some samples to a file that you can deploy, step by step.</source>
      <translation>从模型和样本出发，一步步得到可部署的文件。</translation>
    </message>
    <message>
      <source>Go on without it</source>
      <translation>不运行它，继续</translation>
    </message>
    <message>
      <source>Inspect an ONNX model, or go on with a saved project.</source>
      <translation>查看 ONNX 模型，或继续已保存的项目。</translation>
    </message>
    <message>
      <source>Language</source>
      <translation>语言</translation>
    </message>
    <message>
      <source>Light</source>
      <translation>浅色</translation>
    </message>
    <message>
      <source>Load a recipe</source>
      <translation>加载配方</translation>
    </message>
    <message>
      <source>Load a recipe…</source>
      <translation>加载配方…</translation>
    </message>
    <message>
      <source>Look for layers to split</source>
      <translation>查找可拆分的层</translation>
    </message>
    <message>
      <source>Maximize this view, or restore it</source>
      <translation>最大化或还原此视图</translation>
    </message>
    <message>
      <source>Measure the layers</source>
      <translation>测量各层</translation>
    </message>
    <message>
      <source>Measure the sensitivity</source>
      <translation>测量敏感度</translation>
    </message>
    <message>
      <source>Models and projects (*.onnx *.equant *.safetensors *.index.json)</source>
      <translation>模型和项目 (*.onnx *.equant *.safetensors *.index.json)</translation>
    </message>
    <message>
      <source>No layer gains enough from a split.</source>
      <translation>没有哪一层能从拆分中获得足够的收益。</translation>
    </message>
    <message>
      <source>None yet</source>
      <translation>暂无</translation>
    </message>
    <message>
      <source>ONNX model (*.onnx)</source>
      <translation>ONNX 模型 (*.onnx)</translation>
    </message>
    <message>
      <source>Open</source>
      <translation>打开</translation>
    </message>
    <message>
      <source>Open a model or a project</source>
      <translation>打开模型或项目</translation>
    </message>
    <message>
      <source>Open recent</source>
      <translation>最近打开</translation>
    </message>
    <message>
      <source>Open the demo</source>
      <translation>打开演示</translation>
    </message>
    <message>
      <source>Open the float model</source>
      <translation>打开浮点模型</translation>
    </message>
    <message>
      <source>Open the quantized model</source>
      <translation>打开量化模型</translation>
    </message>
    <message>
      <source>Open…</source>
      <translation>打开…</translation>
    </message>
    <message>
      <source>PNG image (*.png)</source>
      <translation>PNG 图像 (*.png)</translation>
    </message>
    <message>
      <source>Quit</source>
      <translation>退出</translation>
    </message>
    <message>
      <source>Recipe (*.json)</source>
      <translation>配方 (*.json)</translation>
    </message>
    <message>
      <source>Redo</source>
      <translation>重做</translation>
    </message>
    <message>
      <source>Redo with Equant</source>
      <translation>用 Equant 重做</translation>
    </message>
    <message>
      <source>Redo: %1</source>
      <translation>重做：%1</translation>
    </message>
    <message>
      <source>Reload</source>
      <translation>重新加载</translation>
    </message>
    <message>
      <source>Report</source>
      <translation>报告</translation>
    </message>
    <message>
      <source>Restore the default layout</source>
      <translation>恢复默认布局</translation>
    </message>
    <message>
      <source>Run</source>
      <translation>运行</translation>
    </message>
    <message>
      <source>Run again, then export</source>
      <translation>重新运行后导出</translation>
    </message>
    <message>
      <source>Run it</source>
      <translation>运行它</translation>
    </message>
    <message>
      <source>SVG image (*.svg);;PNG image (*.png)</source>
      <translation>SVG 图像 (*.svg);;PNG 图像 (*.png)</translation>
    </message>
    <message>
      <source>Save</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>Save as…</source>
      <translation>另存为…</translation>
    </message>
    <message>
      <source>Save the project</source>
      <translation>保存项目</translation>
    </message>
    <message>
      <source>Save the recipe…</source>
      <translation>保存配方…</translation>
    </message>
    <message>
      <source>Save your work on this model first?</source>
      <translation>是否先保存对此模型所做的工作？</translation>
    </message>
    <message>
      <source>Stop</source>
      <translation>停止</translation>
    </message>
    <message>
      <source>Stop and keep the best so far</source>
      <translation>停止并保留目前最好的结果</translation>
    </message>
    <message>
      <source>That edit would change nothing, so it was not made.</source>
      <translation>该编辑不会带来改变，因此没有执行。</translation>
    </message>
    <message>
      <source>The recipe names an evaluator. It can do all that you can do on this computer. Run this command?</source>
      <translation>配方指定了一个评估程序。您在这台计算机上能做的事，它都能做。要运行此命令吗？</translation>
    </message>
    <message>
      <source>The settings have changed since this model was made.</source>
      <translation>生成此模型之后，设置已更改。</translation>
    </message>
    <message>
      <source>Theme</source>
      <translation>主题</translation>
    </message>
    <message>
      <source>This model is quantized already. With its float model, Equant shows where it loses accuracy.</source>
      <translation>此模型已经量化。有了它的浮点模型，Equant 就能显示它在哪里损失精度。</translation>
    </message>
    <message>
      <source>Time the layers</source>
      <translation>为各层计时</translation>
    </message>
    <message>
      <source>Tools</source>
      <translation>工具</translation>
    </message>
    <message>
      <source>Undo</source>
      <translation>撤销</translation>
    </message>
    <message>
      <source>Undo: %1</source>
      <translation>撤销：%1</translation>
    </message>
    <message>
      <source>Verify and measure latency</source>
      <translation>验证并测量延迟</translation>
    </message>
    <message>
      <source>Watch a small built-in image classifier being quantized.</source>
      <translation>观看内置的小型图像分类器的量化过程。</translation>
    </message>
    <message>
      <source>Web page (*.html);;JSON (*.json)</source>
      <translation>网页 (*.html);;JSON (*.json)</translation>
    </message>
    <message>
      <source>Wizard</source>
      <translation>向导</translation>
    </message>
    <message>
      <source>Wizard…</source>
      <translation>向导…</translation>
    </message>
    <message>
      <source>Written to %1: %2</source>
      <translation>已写入 %1：%2</translation>
    </message>
    <message>
      <source>Wrote %1</source>
      <translation>已写入 %1</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::ModelPage</name>
    <message>
      <source>%1 multiplications for each sample</source>
      <translation>每个样本 %1 次乘法</translation>
    </message>
    <message>
      <source>%1 with weights, among %2 nodes</source>
      <translation>%2 个节点中有 %1 个带权重</translation>
    </message>
    <message>
      <source>%1, with %2 parameters</source>
      <translation>%1，含 %2 个参数</translation>
    </message>
    <message>
      <source>An .onnx file, a folder that Optimum has exported, or a language model's checkpoint</source>
      <translation>.onnx 文件、Optimum 导出的文件夹，或语言模型的检查点</translation>
    </message>
    <message>
      <source>Choose a model.</source>
      <translation>请选择模型。</translation>
    </message>
    <message>
      <source>Inputs</source>
      <translation>输入</translation>
    </message>
    <message>
      <source>Layers</source>
      <translation>层数</translation>
    </message>
    <message>
      <source>Nothing: every operator here has an integer form.</source>
      <translation>无：这里的每个算子都有整数形式。</translation>
    </message>
    <message>
      <source>ONNX model (*.onnx)</source>
      <translation>ONNX 模型 (*.onnx)</translation>
    </message>
    <message>
      <source>Opening the model…</source>
      <translation>正在打开模型…</translation>
    </message>
    <message>
      <source>Outputs</source>
      <translation>输出</translation>
    </message>
    <message>
      <source>Size</source>
      <translation>大小</translation>
    </message>
    <message>
      <source>Stays in float</source>
      <translation>保持浮点</translation>
    </message>
    <message>
      <source>This is not a model that can be opened.</source>
      <translation>这不是可以打开的模型。</translation>
    </message>
    <message>
      <source>This model can be inspected, but not quantized.</source>
      <translation>此模型可以查看，但无法量化。</translation>
    </message>
    <message>
      <source>Transformer blocks</source>
      <translation>Transformer 模块</translation>
    </message>
    <message>
      <source>Use the demo</source>
      <translation>使用演示</translation>
    </message>
    <message>
      <source>Work</source>
      <translation>计算量</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::ModuleList</name>
    <message>
      <source>Module</source>
      <translation>模块</translation>
    </message>
    <message>
      <source>Modules</source>
      <translation>模块</translation>
    </message>
    <message>
      <source>Time</source>
      <translation>耗时</translation>
    </message>
    <message>
      <source>Worst</source>
      <translation>最差</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::OptionForm</name>
    <message>
      <source>This is not a valid value, so the last valid one still holds.</source>
      <translation>此值无效，因此仍沿用上一个有效值。</translation>
    </message>
    <message>
      <source>automatic</source>
      <translation>自动</translation>
    </message>
    <message>
      <source>custom</source>
      <translation>自定义</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::OutputsPanel</name>
    <message>
      <source>Layers that damage this sample</source>
      <translation>损害此样本的层</translation>
    </message>
    <message>
      <source>Run the pipeline to see both models' answers side by side.</source>
      <translation>运行流水线后，可并排查看两个模型的答案。</translation>
    </message>
    <message>
      <source>Running both models on the samples that changed most…</source>
      <translation>正在对变化最大的样本运行两个模型…</translation>
    </message>
    <message>
      <source>SNR</source>
      <translation>信噪比</translation>
    </message>
    <message>
      <source>The float model is too large to be run beside the quantized one.</source>
      <translation>浮点模型太大，无法与量化模型同时运行。</translation>
    </message>
    <message>
      <source>The layers that damage this sample</source>
      <translation>损害此样本的层</translation>
    </message>
    <message>
      <source>The model's task is not clear. Choose it with the data, and run again.</source>
      <translation>模型的任务不明确。请在数据处选择任务，然后重新运行。</translation>
    </message>
    <message>
      <source>The samples have changed on disk. Run the pipeline again.</source>
      <translation>磁盘上的样本已改变。请重新运行流水线。</translation>
    </message>
    <message>
      <source>The samples that changed most</source>
      <translation>变化最大的样本</translation>
    </message>
    <message>
      <source>Without data, the accuracy stays unmeasured.</source>
      <translation>没有数据时，精度无法测量。</translation>
    </message>
    <message>
      <source>lost</source>
      <translation>丢失</translation>
    </message>
    <message>
      <source>new</source>
      <translation>新增</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::PairsPanel</name>
    <message>
      <source>As it is</source>
      <translation>保持原样</translation>
    </message>
    <message>
      <source>Click a pair to select it in the graph and see its scales.</source>
      <translation>单击层对，即可在图中选中它并查看其缩放系数。</translation>
    </message>
    <message>
      <source>No scales have been applied to this pair.</source>
      <translation>此层对尚未应用任何缩放。</translation>
    </message>
    <message>
      <source>Pair</source>
      <translation>层对</translation>
    </message>
    <message>
      <source>Relative to the loss as it is</source>
      <translation>相对于原样的损失</translation>
    </message>
    <message>
      <source>Round %1</source>
      <translation>第 %1 轮</translation>
    </message>
    <message>
      <source>Run the equalization step with the ssd method to see the loss of each candidate for each pair.</source>
      <translation>用 ssd 方法运行均衡步骤，查看每个层对各候选方案的损失。</translation>
    </message>
    <message>
      <source>Table</source>
      <translation>表格</translation>
    </message>
    <message>
      <source>The losses appear here as soon as the equalization search begins.</source>
      <translation>均衡搜索开始后，损失会立即显示在这里。</translation>
    </message>
    <message>
      <source>This model has no pairs of layers to equalize.</source>
      <translation>此模型没有可均衡的层对。</translation>
    </message>
    <message>
      <source>Threshold</source>
      <translation>阈值</translation>
    </message>
    <message>
      <source>Winner</source>
      <translation>胜出者</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::PathEdit</name>
    <message>
      <source>Choose a file</source>
      <translation>选择文件</translation>
    </message>
    <message>
      <source>Choose a folder</source>
      <translation>选择文件夹</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::PipelinePanel</name>
    <message>
      <source>Balanced</source>
      <translation>平衡</translation>
    </message>
    <message>
      <source>Best</source>
      <translation>最佳</translation>
    </message>
    <message>
      <source>Changed: %1</source>
      <translation>已更改：%1</translation>
    </message>
    <message>
      <source>Change…</source>
      <translation>更改…</translation>
    </message>
    <message>
      <source>Choose…</source>
      <translation>选择…</translation>
    </message>
    <message>
      <source>Edits that follow the steps: %1</source>
      <translation>各步骤之后的编辑：%1</translation>
    </message>
    <message>
      <source>Fast</source>
      <translation>快速</translation>
    </message>
    <message>
      <source>Goal</source>
      <translation>精度要求</translation>
    </message>
    <message>
      <source>Judged on %1 held-out samples.</source>
      <translation>在 %1 个留出样本上评判。</translation>
    </message>
    <message>
      <source>Options and notes</source>
      <translation>选项与说明</translation>
    </message>
    <message>
      <source>Run all</source>
      <translation>全部运行</translation>
    </message>
    <message>
      <source>Run this step alone</source>
      <translation>仅运行此步骤</translation>
    </message>
    <message>
      <source>Run without them</source>
      <translation>去掉编辑后运行</translation>
    </message>
    <message>
      <source>Running…</source>
      <translation>正在运行…</translation>
    </message>
    <message>
      <source>Steps</source>
      <translation>步骤</translation>
    </message>
    <message>
      <source>That is too few for a firm verdict.</source>
      <translation>样本太少，结论不够可靠。</translation>
    </message>
    <message>
      <source>The report lists %1 more.</source>
      <translation>另有 %1 项，请见报告。</translation>
    </message>
    <message>
      <source>Waiting</source>
      <translation>等待中</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::RangesPanel</name>
    <message>
      <source>%1 … %2 clips %3</source>
      <translation>%1 … %2，截断 %3</translation>
    </message>
    <message>
      <source>A language model takes its ranges at run time, so there are none to choose.</source>
      <translation>语言模型在运行时确定范围，因此没有可选的范围。</translation>
    </message>
    <message>
      <source>Activations by channel</source>
      <translation>各通道激活</translation>
    </message>
    <message>
      <source>All layers lie inside branches. Open one, and the Inspector shows the range of each tensor there.</source>
      <translation>所有层都位于分支内。打开一个分支，检查器会显示其中每个张量的范围。</translation>
    </message>
    <message>
      <source>Chosen (drag it)</source>
      <translation>选定（可拖动）</translation>
    </message>
    <message>
      <source>Compare it with its float model to see how the values fill each range.</source>
      <translation>与其浮点模型比较，即可看到各值如何填充每个范围。</translation>
    </message>
    <message>
      <source>It stays in float, so nothing is clipped.</source>
      <translation>它保持浮点，因此没有任何截断。</translation>
    </message>
    <message>
      <source>Largest |weight|</source>
      <translation>最大 |权重|</translation>
    </message>
    <message>
      <source>Log scale</source>
      <translation>对数刻度</translation>
    </message>
    <message>
      <source>Run the pipeline to see the range of each tensor.</source>
      <translation>运行流水线，查看每个张量的范围。</translation>
    </message>
    <message>
      <source>Set a range</source>
      <translation>设置范围</translation>
    </message>
    <message>
      <source>There are no such channels here.</source>
      <translation>此处没有这类通道。</translation>
    </message>
    <message>
      <source>This tensor has no histogram. Click a bar on the left, or a quantized node.</source>
      <translation>此张量没有直方图。请单击左侧的柱条或某个已量化的节点。</translation>
    </message>
    <message>
      <source>Value</source>
      <translation>数值</translation>
    </message>
    <message>
      <source>Weights by channel</source>
      <translation>各通道权重</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::ReviewPage</name>
    <message>
      <source>Class</source>
      <translation>类别</translation>
    </message>
    <message>
      <source>Findings</source>
      <translation>诊断</translation>
    </message>
    <message>
      <source>Label</source>
      <translation>标签</translation>
    </message>
    <message>
      <source>Running…</source>
      <translation>正在运行…</translation>
    </message>
    <message>
      <source>SNR</source>
      <translation>信噪比</translation>
    </message>
    <message>
      <source>Sample</source>
      <translation>样本</translation>
    </message>
    <message>
      <source>The samples that changed most</source>
      <translation>变化最大的样本</translation>
    </message>
    <message>
      <source>What a fix would gain</source>
      <translation>修复能带来的收益</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::RunPage</name>
    <message>
      <source>Each repair is scored on samples that it was not fitted to.</source>
      <translation>每项修复都在未参与其拟合的样本上评分。</translation>
    </message>
    <message>
      <source>Frontier</source>
      <translation>前沿</translation>
    </message>
    <message>
      <source>Pair losses</source>
      <translation>层对损失</translation>
    </message>
    <message>
      <source>Result</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Run again</source>
      <translation>重新运行</translation>
    </message>
    <message>
      <source>Running…</source>
      <translation>正在运行…</translation>
    </message>
    <message>
      <source>Step</source>
      <translation>步骤</translation>
    </message>
    <message>
      <source>The run did not finish.</source>
      <translation>运行未完成。</translation>
    </message>
    <message>
      <source>Training</source>
      <translation>训练</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::Scoreboard</name>
    <message>
      <source>%1 against float</source>
      <translation>%1（对照浮点）</translation>
    </message>
    <message>
      <source>%1 of %2 layers compute in integers.</source>
      <translation>%2 层中有 %1 层以整数计算。</translation>
    </message>
    <message>
      <source>Equalization pairs</source>
      <translation>均衡层对</translation>
    </message>
    <message>
      <source>Goal met: %1.</source>
      <translation>目标已达成：%1。</translation>
    </message>
    <message>
      <source>Goal missed: %1.</source>
      <translation>目标未达成：%1。</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Nodes</source>
      <translation>节点</translation>
    </message>
    <message>
      <source>Not quantized yet. Start the wizard, or choose data in the Pipeline and run it.</source>
      <translation>尚未量化。请启动向导，或在流水线中选择数据后运行。</translation>
    </message>
    <message>
      <source>Output SNR</source>
      <translation>输出信噪比</translation>
    </message>
    <message>
      <source>Quantized elsewhere. Its quantizers are folded into the edges and the weights.</source>
      <translation>在别处量化。其量化器已并入边和权重。</translation>
    </message>
    <message>
      <source>Quantized layers</source>
      <translation>已量化的层</translation>
    </message>
    <message>
      <source>Size</source>
      <translation>大小</translation>
    </message>
    <message>
      <source>Size (estimate)</source>
      <translation>大小（估计）</translation>
    </message>
    <message>
      <source>The settings have changed. These figures are from the earlier ones, until you run again.</source>
      <translation>设置已更改。在重新运行之前，这些数字仍来自先前的设置。</translation>
    </message>
    <message>
      <source>Time of a prompt, and of a token</source>
      <translation>提示与单个词元的时间</translation>
    </message>
    <message>
      <source>Time, of the float model's</source>
      <translation>时间（相对浮点模型）</translation>
    </message>
    <message>
      <source>Top-1</source>
      <translation>Top-1</translation>
    </message>
    <message>
      <source>Weights left in float</source>
      <translation>保持浮点的权重</translation>
    </message>
    <message>
      <source>not verified</source>
      <translation>未验证</translation>
    </message>
    <message>
      <source>unmeasured</source>
      <translation>未测量</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::StartPage</name>
    <message>
      <source>Discard</source>
      <translation>放弃</translation>
    </message>
    <message>
      <source>Equant ended without saving your work on %1 (%2).</source>
      <translation>Equant 退出时未保存您对 %1 所做的工作（%2）。</translation>
    </message>
    <message>
      <source>None yet. You can also drop a model or a project on this window.</source>
      <translation>暂无。也可以将模型或项目拖放到此窗口。</translation>
    </message>
    <message>
      <source>Open an ONNX model, see where it loses accuracy, repair that, and export it.</source>
      <translation>打开 ONNX 模型，查看精度损失在何处，修复并导出。</translation>
    </message>
    <message>
      <source>Recent files</source>
      <translation>最近的文件</translation>
    </message>
    <message>
      <source>Recover</source>
      <translation>恢复</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::TargetPage</name>
    <message>
      <source>Choose a rule file.</source>
      <translation>请选择规则文件。</translation>
    </message>
    <message>
      <source>Equant does not run this runtime, so the accuracy that it reports is simulated under the same rules.</source>
      <translation>Equant 不运行此运行时，因此所报告的准确率是按相同规则模拟得到的。</translation>
    </message>
    <message>
      <source>OpenVINO is installed, so Equant measures the model in it.</source>
      <translation>已安装 OpenVINO，因此 Equant 会在其中测量模型。</translation>
    </message>
    <message>
      <source>Something else, described in a rule file</source>
      <translation>其他，由规则文件描述</translation>
    </message>
    <message>
      <source>Target rules (*.json)</source>
      <translation>目标规则 (*.json)</translation>
    </message>
    <message>
      <source>This rule file cannot be used.</source>
      <translation>此规则文件无法使用。</translation>
    </message>
    <message>
      <source>To measure the model in OpenVINO, install that with: %1</source>
      <translation>若要在 OpenVINO 中测量模型，请用此命令安装：%1</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::TimePanel</name>
    <message>
      <source>Change</source>
      <translation>变化</translation>
    </message>
    <message>
      <source>Float</source>
      <translation>浮点</translation>
    </message>
    <message>
      <source>Kernel</source>
      <translation>算子实现</translation>
    </message>
    <message>
      <source>Measure again</source>
      <translation>重新测量</translation>
    </message>
    <message>
      <source>Node</source>
      <translation>节点</translation>
    </message>
    <message>
      <source>Of that, converting</source>
      <translation>其中转换</translation>
    </message>
    <message>
      <source>Quantized</source>
      <translation>量化后</translation>
    </message>
    <message>
      <source>Run the pipeline to see where the time goes, in float and quantized.</source>
      <translation>运行流水线后，可查看浮点和量化模型的时间花在哪里。</translation>
    </message>
    <message>
      <source>Time the layers</source>
      <translation>为各层计时</translation>
    </message>
    <message>
      <source>Under the profiler: %1 in float, and %2 quantized, of which %3 go into conversions.</source>
      <translation>性能分析结果：浮点 %1，量化后 %2，其中 %3 用于转换。</translation>
    </message>
    <message>
      <source>Where does the time go? This profiles the float and the quantized model on this computer.</source>
      <translation>时间花在哪里？这会在这台计算机上对浮点模型和量化模型做性能分析。</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::TrainingPanel</name>
    <message>
      <source>Latest loss: %1</source>
      <translation>最新损失：%1</translation>
    </message>
    <message>
      <source>Resume</source>
      <translation>继续</translation>
    </message>
    <message>
      <source>Run learned rounding or training in the Pipeline to watch its loss and accuracy.</source>
      <translation>在流水线中运行学习舍入或训练，即可观察其损失和准确率。</translation>
    </message>
    <message>
      <source>Stop</source>
      <translation>停止</translation>
    </message>
    <message>
      <source>Stopped. The model is as it was; Resume goes on from the last checkpoint.</source>
      <translation>已停止。模型保持原样；单击“继续”可从上一个检查点接着训练。</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::WeightsPanel</name>
    <message>
      <source>Export .npy…</source>
      <translation>导出 .npy…</translation>
    </message>
    <message>
      <source>Export the weights</source>
      <translation>导出权重</translation>
    </message>
    <message>
      <source>Index</source>
      <translation>索引</translation>
    </message>
    <message>
      <source>NumPy array (*.npy)</source>
      <translation>NumPy 数组 (*.npy)</translation>
    </message>
    <message>
      <source>Page</source>
      <translation>页</translation>
    </message>
    <message>
      <source>Rows of the first axis, up to ±%1</source>
      <translation>第一个轴的各行，最大 ±%1</translation>
    </message>
    <message>
      <source>Select a layer or a weight to see its values.</source>
      <translation>选择一个层或一个权重，查看其值。</translation>
    </message>
    <message>
      <source>Value</source>
      <translation>数值</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::Wizard</name>
    <message>
      <source>Back</source>
      <translation>上一步</translation>
    </message>
    <message>
      <source>Choose the model to export. A higher signal-to-noise ratio (SNR) means a closer match to the float one.</source>
      <translation>请选择要导出的模型。信噪比（SNR）越高，越接近浮点模型。</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Data</source>
      <translation>数据</translation>
    </message>
    <message>
      <source>Each step is judged as it ends, and rolled back if it did not help.</source>
      <translation>每个步骤结束时都会接受评判，没有帮助则回滚。</translation>
    </message>
    <message>
      <source>Effort and goal</source>
      <translation>力度与精度要求</translation>
    </message>
    <message>
      <source>Export</source>
      <translation>导出</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>More effort keeps more accuracy, and takes longer.</source>
      <translation>力度越大，保留的精度越多，耗时也越长。</translation>
    </message>
    <message>
      <source>Next</source>
      <translation>下一步</translation>
    </message>
    <message>
      <source>Open in the studio</source>
      <translation>在工作室中打开</translation>
    </message>
    <message>
      <source>Quantize a model</source>
      <translation>量化模型</translation>
    </message>
    <message>
      <source>Quantizing stores a model's numbers as small integers, which makes it smaller and often faster.</source>
      <translation>量化用较小的整数存储模型中的数值，使模型更小，通常也更快。</translation>
    </message>
    <message>
      <source>Review</source>
      <translation>审阅</translation>
    </message>
    <message>
      <source>Run</source>
      <translation>运行</translation>
    </message>
    <message>
      <source>Samples show which values occur inside the model, so they must be prepared just as in training.</source>
      <translation>样本用于观察模型内部会出现哪些值，因此必须按与训练时相同的方式准备。</translation>
    </message>
    <message>
      <source>Steps</source>
      <translation>步骤</translation>
    </message>
    <message>
      <source>Target</source>
      <translation>目标</translation>
    </message>
    <message>
      <source>The file is loaded back and measured before it gets its name.</source>
      <translation>文件会先被重新加载并测量，然后才以此名称保存。</translation>
    </message>
    <message>
      <source>Where will the model run? Each runtime has its own rules for quantized models.</source>
      <translation>模型将在哪里运行？每种运行时对量化模型都有自己的规则。</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::Workbench</name>
    <message>
      <source>Activation ranges</source>
      <translation>激活范围</translation>
    </message>
    <message>
      <source>Edits</source>
      <translation>编辑</translation>
    </message>
    <message>
      <source>Feature maps</source>
      <translation>特征图</translation>
    </message>
    <message>
      <source>Findings</source>
      <translation>诊断</translation>
    </message>
    <message>
      <source>Findings (%1)</source>
      <translation>诊断 (%1)</translation>
    </message>
    <message>
      <source>Fixes</source>
      <translation>修复</translation>
    </message>
    <message>
      <source>Frontier</source>
      <translation>前沿</translation>
    </message>
    <message>
      <source>Graph</source>
      <translation>计算图</translation>
    </message>
    <message>
      <source>Inspector</source>
      <translation>检查器</translation>
    </message>
    <message>
      <source>Layer errors</source>
      <translation>各层误差</translation>
    </message>
    <message>
      <source>Outputs</source>
      <translation>输出</translation>
    </message>
    <message>
      <source>Pair losses</source>
      <translation>层对损失</translation>
    </message>
    <message>
      <source>Pipeline</source>
      <translation>流水线</translation>
    </message>
    <message>
      <source>Time</source>
      <translation>耗时</translation>
    </message>
    <message>
      <source>Training</source>
      <translation>训练</translation>
    </message>
    <message>
      <source>Weights</source>
      <translation>权重</translation>
    </message>
    <message>
      <source>What do the repairs do?</source>
      <translation>修复做了什么？</translation>
    </message>
    <message>
      <source>What is lost?</source>
      <translation>损失了什么？</translation>
    </message>
    <message>
      <source>Where does the time go?</source>
      <translation>时间花在哪里？</translation>
    </message>
    <message>
      <source>Which model to ship?</source>
      <translation>交付哪个模型？</translation>
    </message>
    <message>
      <source>Why is it lost?</source>
      <translation>为什么会损失？</translation>
    </message>
  </context>
  <context>
    <name>equant::ui::Workspace</name>
    <message>
      <source>Comparing the models</source>
      <translation>正在比较模型</translation>
    </message>
    <message>
      <source>Confirming the point</source>
      <translation>正在确认该点</translation>
    </message>
    <message>
      <source>Exporting %1</source>
      <translation>正在导出 %1</translation>
    </message>
    <message>
      <source>Looking for fixes</source>
      <translation>正在查找修复</translation>
    </message>
    <message>
      <source>Looking for layers to split</source>
      <translation>正在查找可拆分的层</translation>
    </message>
    <message>
      <source>Measuring the layers</source>
      <translation>正在测量各层</translation>
    </message>
    <message>
      <source>Measuring the sensitivity</source>
      <translation>正在测量敏感度</translation>
    </message>
    <message>
      <source>Opening %1</source>
      <translation>正在打开 %1</translation>
    </message>
    <message>
      <source>Opening the demo</source>
      <translation>正在打开演示</translation>
    </message>
    <message>
      <source>Pick another point</source>
      <translation>选择另一个点</translation>
    </message>
    <message>
      <source>Quantizing</source>
      <translation>正在量化</translation>
    </message>
    <message>
      <source>Recovering unsaved work</source>
      <translation>正在恢复未保存的工作</translation>
    </message>
    <message>
      <source>Run the recipe</source>
      <translation>运行配方</translation>
    </message>
    <message>
      <source>Saving %1</source>
      <translation>正在保存 %1</translation>
    </message>
    <message>
      <source>Timing the layers</source>
      <translation>正在为各层计时</translation>
    </message>
    <message>
      <source>Verifying</source>
      <translation>正在验证</translation>
    </message>
  </context>
</TS>
